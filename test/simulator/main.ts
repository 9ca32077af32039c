import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { loadSimulator, mutatedSource } from './bundle.ts';
import { HEALTH_SEEDS, IN_PLACE_SEEDS, LARGE_SEEDS, SERVICE_SEEDS } from './history.ts';
import { searchInJobs } from './jobs.ts';
import { MUTATIONS } from './mutations.ts';

const PROGRESS_MS = 30_000;

function wholeNumber(text) {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 999999999.');
}

const options = new Command('npm run simulate --')
  .description('Plays generated histories against the rollout code, and checks its promises.')
  .option('--histories <count>', 'how many to play', wholeNumber, 2000)
  .option('--seed <seed>', 'the seed of the first; the rest count up from it', wholeNumber, 1)
  .option('--in-place', `play histories with spec.update, whose seeds are above ${IN_PLACE_SEEDS}`)
  .option('--health', `play histories with scaling, monitor and rollback, whose seeds are above ${HEALTH_SEEDS}`)
  .option('--large', `play histories of up to 30 pods, with windows and freezes, whose seeds are above ${LARGE_SEEDS}`)
  .option('--services', `play StatefulServices with links, whose seeds are above ${SERVICE_SEEDS}`)
  .option('--jobs <count>', 'how many processes play them', wholeNumber, 1)
  .option('--keep-going', 'list every seed that breaks a rule, instead of explaining the first')
  .option(
    '--mutants [text]',
    'remove in turn each safety rule, or each whose name has this text, and expect a violation',
  )
  .option('--transcript', 'print all that the operator does in the history of --seed')
  .option('--pin', 'rewrite pinned.txt, after a change of behaviour that is meant')
  .parse()
  .opts();

if (options.inPlace) options.seed += IN_PLACE_SEEDS;
if (options.health) options.seed += HEALTH_SEEDS;
if (options.large) options.seed += LARGE_SEEDS;
if (options.services) options.seed += SERVICE_SEEDS;

function summary({ histories, reconciles, disruptions, races, cpuSeconds }) {
  return `${histories} histories, ${reconciles} reconciles, ${disruptions} pods taken down, ${races} races, ${cpuSeconds.toFixed(0)} s of CPU`;
}

async function simulate() {
  let listed = 0;
  const list = ({ seed, rule, detail }) => console.log(`${++listed}. Seed ${seed} breaks ${rule}: ${detail}`);
  const verdict = (totals) => `${listed || 'No'} violations in ${summary(totals)}.`;
  let soFar;
  const tell = () => soFar && console.error(`Up to seed ${options.seed + soFar.histories - 1}: ${verdict(soFar)}`);
  setInterval(tell, PROGRESS_MS).unref();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      tell();
      process.exit(128 + constants.signals[signal]);
    });
  }
  const onProgress = (totals) => (soFar = totals);
  const { totals, failure } = await searchInJobs({ ...options, onProgress, onViolation: options.keepGoing && list });
  console.log(failure?.description ?? verdict(totals));
  return !failure && listed === 0;
}

const firstSeedFor = ({ seed }) => (options.seed % IN_PLACE_SEEDS) + seed - (seed % IN_PLACE_SEEDS);

async function simulateMutants() {
  const chosen = MUTATIONS.filter(({ rule }) => options.mutants === true || rule.includes(options.mutants));
  const checks = await Promise.allSettled(chosen.map(mutatedSource));
  const outdated = checks.filter(({ status }) => status === 'rejected');
  for (const { reason } of outdated) console.error(reason.message);
  if (outdated.length > 0) return false;

  let caught = 0;
  for (const mutation of chosen) {
    const { search } = await loadSimulator(mutation);
    // A mutant that merely throws proves nothing about the rules.
    const look = (seed, histories) => search({ seed, histories, shrink: false, passOver: 'error' });
    const known = await look(mutation.seed, 1);
    const { totals, failure } = known.failure ? known : await look(firstSeedFor(mutation), options.histories);
    const outcome = failure ? `seed ${failure.seed} breaks ${failure.rule}: ${failure.detail}` : 'NOT CAUGHT';
    console.log(`Without "${mutation.rule}", after ${totals.histories}: ${outcome}`);
    if (failure) caught++;
  }
  console.log(`Caught ${caught} of ${chosen.length}.`);
  return caught > 0 && caught === chosen.length;
}

if (options.pin) writeFileSync(new URL('pinned.txt', import.meta.url), await (await loadSimulator()).pins());
else if (options.transcript) console.log(await (await loadSimulator()).transcriptOf(options.seed));
else process.exitCode = (await (options.mutants ? simulateMutants() : simulate())) ? 0 : 1;
