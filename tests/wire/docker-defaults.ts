// The options that make podman confine a container as Docker does by default.
import fs from 'node:fs';

/** From moby's oci/caps/defaults.go. */
const CAPABILITIES = `CHOWN DAC_OVERRIDE FSETID FOWNER MKNOD NET_RAW SETGID SETUID SETFCAP SETPCAP NET_BIND_SERVICE
  SYS_CHROOT KILL AUDIT_WRITE`.split(/\s+/);

/** What podman 4.3's profile allows to all, and seccomp/default.json of moby/profiles does not. */
const PODMAN_ONLY =
  `clone clone3 fsconfig fsmount fsopen fspick get_mempolicy keyctl mbind mount mount_setattr move_mount
  open_tree pidfd_getfd pivot_root readdir reboot set_mempolicy setns sigaction signal sigpending sigsuspend syscall syslog
  timerfd umount umount2 unshare`.split(/\s+/);

const NEW_NAMESPACES = 0x7e020000;
const [EPERM, ENOSYS] = [1, 38];

/** Writes the seccomp profile to `file`. */
export function dockerDefaults(file) {
  const { archMap, syscalls } = JSON.parse(fs.readFileSync('/usr/share/containers/seccomp.json', 'utf8'));
  const action = 'SCMP_ACT_ALLOW';
  const shared = syscalls
    .filter((rule) => rule.action === action)
    .map((rule) => ({ ...rule, names: rule.names.filter((name) => !PODMAN_ONLY.includes(name)) }));
  const own = [
    { names: ['pidfd_getfd'], action, includes: { caps: ['CAP_SYS_PTRACE'] } },
    { names: ['clone'], action, args: [{ index: 0, value: NEW_NAMESPACES, op: 'SCMP_CMP_MASKED_EQ' }] },
    { names: ['clone3'], action: 'SCMP_ACT_ERRNO', errnoRet: ENOSYS },
  ];
  const profile = { defaultAction: 'SCMP_ACT_ERRNO', defaultErrnoRet: EPERM, archMap, syscalls: [...shared, ...own] };
  fs.writeFileSync(file, JSON.stringify(profile));
  // Podman's own capabilities are among Docker's.
  return [`--security-opt=seccomp=${file}`, `--cap-add=${CAPABILITIES.join()}`];
}
