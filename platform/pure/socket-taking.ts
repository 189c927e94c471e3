/** What a refusal, an alert and `status` say where the gate may not call `pidfd_getfd`. */
export const CANNOT_TAKE_SOCKETS =
  'the gate may not take sockets here (pidfd_getfd; a container needs --cap-add SYS_PTRACE)';
