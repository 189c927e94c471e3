// The library's whole public surface. Its results are those that the command line prints with `--json`.
export {
  type AgencyHold,
  type ClientOptions,
  check,
  connect,
  type ExceptionNames,
  type HoldNames,
  type HoldOptions,
  type LogFilter,
} from './client/api.ts';
export type { CheckOptions } from './client/check.ts';
export type {
  CommandView,
  HoldView,
  InboxItem,
  InstanceView,
  LogEntry,
  MoveView,
  Shown,
  Verdict,
} from './client/views.ts';
export { type Failure, type FailureCode, isFailure } from './platform/failure.ts';
export { type RunResult, type Supervised, type SuperviseOptions, supervise } from './shim/supervise.ts';
