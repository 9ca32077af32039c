// The program of a worker process. It ends when its parent closes the channel, or dies.
import type { Job, Progress, Reply } from './job.ts';
import { runJob } from './run-job.ts';

const send = (message: Progress | Reply): unknown => process.send?.(message);

process.on('message', (job: Job) => send(runJob(job, (file) => send({ kind: 'Progress', file }))));
