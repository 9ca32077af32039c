// A process of `searchInJobs`. It says when it is ready, and then plays each batch of seeds that it is sent.
import { loadSimulator } from './bundle.ts';

const { search, describeFailure } = await loadSimulator();
let reportedSeconds = 0;

process.on('message', (batch) => void playBatch(batch));
answer('ready');

async function playBatch({ seed, histories, keepGoing }) {
  const violations = [];
  const onViolation = keepGoing ? (violation) => violations.push(violation) : undefined;
  const { totals, failure } = await search({ seed, histories, onViolation });
  const { user, system } = process.cpuUsage();
  const cpuSeconds = (user + system) / 1e6 - reportedSeconds;
  reportedSeconds += cpuSeconds;
  answer({
    totals: { ...totals, cpuSeconds },
    violations,
    failure: failure && { seed: failure.seed, description: describeFailure(failure) },
  });
}

/** If the run was interrupted, nobody is listening, and the process ends for want of work. */
function answer(message) {
  process.send(message, () => {});
}
