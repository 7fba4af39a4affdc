#include "detect/events/kernel_rules.h"

#include "base/arith.h"
#include "detect/events/event.h"

// clang-format off
#define AS(severity, scope, action) {SEVERITY_##severity, SCOPE_##scope, ACTION_##action}

static const struct event_type oom_kill = {"oom-kill", "oom-kill", AS(CRITICAL, JOB, NOTIFY)};
static const struct event_type segfault = {"segfault", NULL, AS(WARNING, JOB, NONE)};
static const struct event_type trap = {"trap", NULL, AS(WARNING, JOB, NONE)};
static const struct event_type gpu_lost = {"gpu-lost", "gpu-lost", AS(CRITICAL, NODE, DRAIN)};
static const struct event_type gpu_fault =
    {"gpu-error", "hardware-error", AS(CRITICAL, NODE, DRAIN)};
static const struct event_type gpu_program_error = {"gpu-error", NULL, AS(WARNING, JOB, NONE)};
static const struct event_type gpu_error = {"gpu-error", NULL, AS(WARNING, NODE, NONE)};
static const struct event_type corrected_memory =
    {"corrected-memory-error", NULL, AS(WARNING, NODE, NONE)};
static const struct event_type uncorrected_memory =
    {"uncorrected-memory-error", "hardware-error", AS(CRITICAL, NODE, DRAIN)};
static const struct event_type memory_retired =
    {"uncorrected-memory-error", "hardware-error", AS(WARNING, NODE, NOTIFY)};
static const struct event_type corrected = {"corrected-error", NULL, AS(WARNING, NODE, NONE)};
static const struct event_type uncorrected =
    {"uncorrected-error", "hardware-error", AS(CRITICAL, NODE, DRAIN)};
static const struct event_type machine_check = {"machine-check", NULL, AS(INFO, NODE, NONE)};
static const struct event_type hung_task = {"hung-task", NULL, AS(WARNING, NODE, NOTIFY)};
static const struct event_type lockup = {"lockup", NULL, AS(CRITICAL, NODE, NOTIFY)};
static const struct event_type oops = {"oops", NULL, AS(CRITICAL, NODE, DRAIN)};
static const struct event_type panic = {"panic", NULL, AS(CRITICAL, NODE, NOTIFY)};
static const struct event_type disk_fault =
    {"io-error", "hardware-error", AS(CRITICAL, NODE, DRAIN)};
static const struct event_type io_error = {"io-error", NULL, AS(WARNING, NODE, NONE)};
static const struct event_type fs_error = {"fs-error", NULL, AS(CRITICAL, NODE, NOTIFY)};
/* It may be a user's own image, so only the check, which knows the mount, drains. */
static const struct event_type fs_lost = {"fs-error", "mount-lost", AS(CRITICAL, NODE, NOTIFY)};
static const struct event_type nic_fault =
    {"nic-error", "hardware-error", AS(CRITICAL, NODE, DRAIN)};
static const struct event_type evicted = {"fs-error", NULL, AS(CRITICAL, SHARED, NOTIFY)};
static const struct event_type fs_unreachable =
    {"fs-unreachable", NULL, AS(WARNING, SHARED, NOTIFY)};
static const struct event_type link_down = {"link-down", "network-loss", AS(WARNING, NODE, NOTIFY)};
static const struct event_type link_up = {"link-up", NULL, AS(INFO, NODE, NONE)};
static const struct event_type nic_timeout =
    {"nic-timeout", "network-loss", AS(WARNING, NODE, NOTIFY)};
static const struct event_type throttling =
    {"throttling", "overheating", AS(WARNING, NODE, NOTIFY)};
static const struct event_type critical_heat =
    {"critical-temperature", "overheating", AS(CRITICAL, NODE, DRAIN)};
const struct event_type boot_event = {"boot", "reboot", AS(WARNING, NODE, NOTIFY)};
const struct event_type corrected_storm =
    {"corrected-memory-error", "hardware-error", AS(WARNING, NODE, NOTIFY)};
// clang-format on

const struct event_type *const xid_events[] = {[XID_OF_PROGRAM] = &gpu_program_error,
                                               [XID_NEEDS_NOTHING] = &gpu_error,
                                               [XID_NEEDS_RESET] = &gpu_fault,
                                               [XID_GPU_LOST] = &gpu_lost};

#define PROCESS "%c, pid %p"
#define ANY_OOM "<Out of memory: |Out of memory (oom_kill_allocating_task): |>"
#define MCE "<mce: |>[Hardware Error]: "
#define BLOCK "<blk_update_request: |print_req_error: |end_request: |>"

const struct kernel_rule kernel_rules[] = {
    /* These start with a process's name, so they come before any rule that the name could imitate.
     */
    {"%c[%p]: segfault at %x ip %_ sp %_ error %# in %w[", &segfault, PROCESS,
     "%c crashed with a segmentation fault at address 0x%x, in %w", RULE_PLAIN},
    {"%c[%p]: segfault at %x ip ", &segfault, PROCESS,
     "%c crashed with a segmentation fault at address 0x%x", RULE_PLAIN},
    {"%c[%p]: <unhandled signal 11|segfault (11)> at ", &segfault, PROCESS,
     "%c crashed with a segmentation fault", RULE_PLAIN},
    {"%c invoked oom-killer: ", NULL, NULL, NULL, RULE_OOM_START},
    {"%c: page allocation ", NULL, NULL, NULL, RULE_PLAIN},
    {"traps: %c[%p] general protection< fault|> ip:", &segfault, PROCESS,
     "%c crashed with a general protection fault", RULE_PLAIN},
    {"traps: %c[%p] trap %t ip:", &trap, PROCESS, "%c crashed with a trap: %t", RULE_PLAIN},

    /* Since Linux 5.1 the cause and the kill are on one line. Before, only the last line names the
       process that was killed, which may be a child of the one that was chosen. */
    {"oom-kill:constraint=CONSTRAINT_MEMCG,%*,task_memcg=%t,task=", NULL, NULL, NULL,
     RULE_OOM_LIMIT},
    {"oom-kill:constraint=CONSTRAINT_MEMORY_POLICY,nodemask=%w,cpuset=%*,task_memcg=%t,task=", NULL,
     NULL, NULL, RULE_OOM_NUMA},
    {"oom-kill:constraint=CONSTRAINT_CPUSET,%*,mems_allowed=%w,global_oom,task_memcg=%t,task=",
     NULL, NULL, NULL, RULE_OOM_NUMA},
    {"oom-kill:constraint=%*,task_memcg=%t,task=", NULL, NULL, NULL, RULE_OOM_CGROUP},
    {"Task in %t killed as a result of limit of ", NULL, NULL, NULL, RULE_OOM_LIMIT},
    {"Memory cgroup out of memory: Kill process %t", NULL, NULL, NULL, RULE_OOM_LIMIT},
    {"Tasks in %t are going to be killed due to memory.oom.group", NULL, NULL, NULL,
     RULE_OOM_GROUP},
    {"Memory cgroup out of memory: Killed process %p (%c)%* anon-rss:%bkB", &oom_kill, PROCESS,
     "Killed %c, which held %b", RULE_OOM_LIMIT_KILL},
    {"Memory cgroup out of memory: Killed process %p (%c<) total-vm:|), UID |) vsz:>", &oom_kill,
     PROCESS, "Killed %c", RULE_OOM_LIMIT_KILL},
    {"Memory cgroup out of memory: Killed process %p (%c$", &oom_kill, PROCESS, "Killed %c",
     RULE_OOM_LIMIT_KILL},
    {ANY_OOM "Killed process %p (%c)%* anon-rss:%bkB", &oom_kill, PROCESS,
     "Killed %c, which held %b", RULE_OOM_KILL},
    {ANY_OOM "Killed process %p (%c<) total-vm:|), UID |) vsz:>", &oom_kill, PROCESS, "Killed %c",
     RULE_OOM_KILL},
    {ANY_OOM "Killed process %p (%c$", &oom_kill, PROCESS, "Killed %c", RULE_OOM_KILL},

    {"Killed process %p, UID %#, (%c)%* anon-rss:%bkB", &oom_kill, PROCESS,
     "Killed %c, which held %b", RULE_OOM_KILL},
    {"earlyoom[%#]: sending SIG<TERM|KILL> to process %p %*\"%c\": ", &oom_kill, PROCESS,
     "earlyoom killed %c", RULE_OOM_KILL},

    /* These Xids say themselves how grave they are. signal/xid.c has the others. */
    {"NVRM: Xid (<PCI:|>%a%): %<144,|145,|146,|147,|148,|149,|150,>%k, %w Fatal ", &gpu_fault,
     "GPU %a", "The GPU reported a fatal NVLink error (Xid %k): %w", RULE_PLAIN},
    {"NVRM: Xid (<PCI:|>%a%): %<154,>%k, GPU recovery action changed from %* to 0x%x (%<GPU "
     "Reset|Node Reboot|Drain>%t)",
     &gpu_fault, "GPU %a", "The GPU's driver says: %t (Xid %k)", RULE_PLAIN},
    {"nvidia-nvswitch%n: SXid (PCI:%a%): %k, Fatal, %t", &gpu_fault, "NVSwitch %a",
     "The NVSwitch reported a fatal error (SXid %k): %t", RULE_PLAIN},
    {"NVRM: fallen off the bus and is not responding", &gpu_lost, NULL,
     "A GPU has fallen off the bus", RULE_PLAIN},
    {"amdgpu %a.%#: <amdgpu: |>uncorrectable hardware error", &gpu_fault, "GPU %a",
     "The GPU reported an error that could not be corrected", RULE_PLAIN},
    {"NVRM: Xid (<PCI:|>%a%): %k,< |>%t", NULL, "GPU %a", NULL, RULE_XID},
    {"NVRM: GPU <at PCI:|at |>%a.%#<:|> <GPU |>has fallen off the bus", &gpu_lost, "GPU %a",
     "The GPU has fallen off the bus", RULE_PLAIN},

    /* EDAC, machine checks, the firmware's reports and PCIe. */
    {"EDAC MC%k: %n CE %*on %d (", &corrected_memory, "%d", "Corrected %n memory error%+ on %d",
     RULE_CORRECTED},
    {"EDAC MC%k: %n CE memory ", &corrected_memory, "memory controller %k",
     "Corrected %n memory error%+ on controller %k", RULE_CORRECTED},
    {"EDAC MC%k: %n CE %*on %t (", &corrected_memory, "%t", "Corrected %n memory error%+ on %t",
     RULE_CORRECTED},
    {"EDAC MC%k: %n UE %*on %d (", &uncorrected_memory, "%d",
     "Could not correct %n memory error%+ on %d", RULE_PLAIN},
    {"EDAC MC%k: %n UE memory ", &uncorrected_memory, "memory controller %k",
     "Could not correct %n memory error%+ on controller %k", RULE_PLAIN},
    {"EDAC MC%k: %n UE %*on %t (", &uncorrected_memory, "%t",
     "Could not correct %n memory error%+ on %t", RULE_PLAIN},
    {"<Memory failure:|MCE> 0x%x: recovery action for %t: ", &memory_retired, NULL,
     "The kernel took page 0x%x out of use after a memory error (%t)", RULE_PLAIN},
    {"<mce: |>Uncorrected hardware memory error in user-access at %x", &uncorrected_memory, NULL,
     "A program read memory with an uncorrected error, at address 0x%x", RULE_PLAIN},
    {"<Memory failure:|MCE> 0x%x: <Sending SIGBUS to|Killing> %c:%p due to hardware memory",
     &uncorrected_memory, PROCESS, "%c was stopped by an uncorrected memory error in page 0x%x",
     RULE_PLAIN},

    /* Bit 61 of a machine check's status, which is in its first digit, says that it is uncorrected.
     */
    {MCE "CPU %n: Machine Check< Exception|>: %_ Bank %k: %<a|b|e|f>%x", &uncorrected, "CPU %n",
     "A machine check in bank %k was not corrected (status 0x%x)", RULE_PLAIN},
    {MCE "CPU %n: Machine Check< Exception|>: %_ Bank %k: %x", &corrected, "CPU %n",
     "A machine check in bank %k was corrected (status 0x%x)", RULE_PLAIN},
    {MCE "CPU:%n (%) MC%k_STATUS[%_|CE|", &corrected, "CPU %n",
     "A machine check in bank %k was corrected", RULE_PLAIN},
    {MCE "CPU:%n (%) MC%k_STATUS[", &uncorrected, "CPU %n",
     "A machine check in bank %k was not corrected", RULE_PLAIN},
    {MCE "Machine check events logged", &machine_check, NULL,
     "Machine checks were logged; mcelog or rasdaemon has their details", RULE_PLAIN},
    {"{%#}[Hardware Error]: event severity: corrected", &corrected, NULL,
     "The firmware reported a corrected hardware error", RULE_PLAIN},
    {"{%#}[Hardware Error]: event severity: %<fatal|recoverable>%t", &uncorrected, NULL,
     "The firmware reported a %t hardware error", RULE_PLAIN},
    {"[Hardware Error]: event severity: fatal", &uncorrected, NULL,
     "The firmware reported a fatal hardware error in the previous boot", RULE_PLAIN},
    {"%w %a.%n: <AER: |>PCIe Bus Error: severity=Correct", &corrected, "%w %a.%n",
     "A PCIe error was corrected", RULE_PLAIN},
    {"%w %a.%n: <AER: |>PCIe Bus Error: severity=Uncorrect%_ (%t)", &uncorrected, "%w %a.%n",
     "A PCIe error was not corrected (%t)", RULE_PLAIN},

    /* Hangs and crashes of the kernel. */
    {"INFO: task %c:%p blocked< in I/O wait|> for more than %s seconds", &hung_task, PROCESS,
     "%c was blocked in the kernel for more than %s", RULE_PLAIN},
    {"<watchdog: |NMI watchdog: |>BUG: soft lockup - CPU#%n stuck for %ss! [%c:%p]", &lockup,
     PROCESS, "CPU %n was stuck in the kernel for %s, running %c", RULE_PLAIN},
    {"<watchdog: |NMI watchdog: |>Watchdog detected hard LOCKUP on cpu %n", &lockup, "CPU %n",
     "CPU %n stopped taking interrupts", RULE_PLAIN},
    {"<watchdog: |>CPU%#: Watchdog detected hard LOCKUP on cpu %n", &lockup, "CPU %n",
     "CPU %n stopped taking interrupts", RULE_PLAIN},
    {"<rcu: |>INFO: rcu_%_ <self-|>detected stall", &lockup, NULL,
     "A CPU or task stalled, and held up the kernel's RCU", RULE_PLAIN},
    {"Kernel panic - not syncing: %t", &panic, NULL, "The kernel panicked: %t", RULE_PLAIN},
    {"<BUG: |>%<unable to handle |Unable to handle kernel |kernel NULL pointer >%t", &oops, NULL,
     "The kernel had an oops: %t", RULE_PLAIN},
    {"kernel BUG at %w:%n!", &oops, NULL, "The kernel hit a bug at %w:%n", RULE_PLAIN},
    {"<Oops: |>%<general protection fault|divide error|invalid opcode>%t [#%#] ", &oops, NULL,
     "The kernel had an oops: %t", RULE_PLAIN},
    {"Internal error: Oops", &oops, NULL, "The kernel had an oops", RULE_PLAIN},

    /* Disks and file systems. Loop, network and optical devices fail with no fault of the hardware.
     */
    {BLOCK "critical medium error, dev %d, sector %n", &disk_fault, "%d",
     "%d has a bad medium at sector %n", RULE_PLAIN},
    {BLOCK "<I/O|timeout|device offline> error, dev %<sd|nvme>%d, sector %n", &disk_fault, "%d",
     "I/O to %d failed at sector %n", RULE_PLAIN},
    {BLOCK "%<I/O |timeout |critical |recoverable >%t error, dev %d, sector %n", &io_error, "%d",
     "A request to %d failed at sector %n (%t error)", RULE_PLAIN},
    {"Buffer I/O error on <device|dev> %d, logical block %n", &io_error, "%d",
     "I/O to %d failed at block %n", RULE_PLAIN},
    {"nvme %d: controller is down; will reset", &disk_fault, "%d",
     "The controller of %d is down, and is being reset", RULE_PLAIN},
    {"nvme %d: <Disabling device after reset failure|Removing after probe failure|Device not "
     "ready; aborting>",
     &disk_fault, "%d", "The controller of %d did not come back from its reset", RULE_PLAIN},
    {"nvme %d: I/O %* timeout, <aborting|reset controller>", &io_error, "%d",
     "A request to %d timed out", RULE_PLAIN},
    {"md/raid%_: Disk failure on %d, disabling device", &disk_fault, "%d",
     "%d failed, and was taken out of its RAID array", RULE_PLAIN},
    {"EXT%#-fs error (device %d)<: | >%t", &fs_error, "%d",
     "The file system on %d has an error: %t", RULE_PLAIN},
    {"EXT%#-fs (%d): <error: r|R>emounting filesystem read-only", &fs_lost, "%d",
     "The file system on %d was made read-only after an error", RULE_PLAIN},
    {"XFS (%d): %*<Shutting down filesystem|Filesystem has been shut down>", &fs_lost, "%d",
     "The file system on %d was shut down after an error", RULE_PLAIN},
    {"XFS (%d): %<Metadata corruption|Metadata CRC error|metadata I/O error|Corruption "
     "detected|Internal error>%t",
     &fs_error, "%d", "The file system on %d has an error: %t", RULE_PLAIN},
    {"BTRFS<:|> info (device %d<)| state >%* forced readonly", &fs_lost, "%d",
     "The file system on %d was made read-only after an error", RULE_PLAIN},
    {"BTRFS<:|> <error|critical> (device %d<)| state >", &fs_error, "%d",
     "The file system on %d has an error", RULE_PLAIN},
    {"LustreError: %*This client was evicted by %d;", &evicted, "%d",
     "Lustre's %d evicted this client", RULE_PLAIN},
    {"Lustre<|Error>: %*: Connection to %d (at %) was lost", &fs_unreachable, "%d",
     "The connection to Lustre's %d was lost", RULE_PLAIN},
    {"nfs: server %d not responding", &fs_unreachable, "%d", "The NFS server %d is not responding",
     RULE_PLAIN},

    /* Links. A driver names itself and the interface, and most of them the bus address too. */
    {"%_ %a.%#<:|> %d: <NIC |>Link <is |><Down|down>", &link_down, "%d", "The link of %d went down",
     RULE_LINK},
    {"igb %a.%# %d: igb: %_ NIC Link <is |><Down|down>", &link_down, "%d",
     "The link of %d went down", RULE_LINK},
    {"<e1000e|e1000|igb|ixgbe|mlx4_en>: %d<: NIC | NIC |: >Link <is |><Down|down>", &link_down,
     "%d", "The link of %d went down", RULE_LINK},
    {"%_ %a.%#<:|> %d: <NIC |>Link <is |><Up|up>", &link_up, "%d", "The link of %d came up",
     RULE_LINK},
    {"igb %a.%# %d: igb: %_ NIC Link <is |><Up|up>", &link_up, "%d", "The link of %d came up",
     RULE_LINK},
    {"<e1000e|e1000|igb|ixgbe|mlx4_en>: %d<: NIC | NIC |: >Link <is |><Up|up>", &link_up, "%d",
     "The link of %d came up", RULE_LINK},
    {"mlx5_core %a.%n: %*device's health compromised", &nic_fault, "%a.%n",
     "The firmware of the network adapter has stopped", RULE_PLAIN},
    {"NETDEV WATCHDOG: %d (%): transmit queue %# timed out", &nic_timeout, "%d",
     "%d stopped sending", RULE_PLAIN},
    {"%_ %a.%# %d: NETDEV WATCHDOG: ", &nic_timeout, "%d", "%d stopped sending", RULE_PLAIN},

    /* Heat, and the first message of a boot. */
    {"<mce: |>CPU%n: <Core t|Package t|T>emperature <is |>above threshold", &throttling, "CPU %n",
     "CPU %n is too hot, and its clock is throttled", RULE_NODE_WIDE},
    {"thermal %d: %*ritical temperature reached", &critical_heat, "%d",
     "%d reached its critical temperature, which shuts the node down", RULE_PLAIN},
    {"Linux version %n.%w (", &boot_event, NULL, "The node booted Linux %n.%w", RULE_BOOT},
};

const size_t kernel_rule_count = COUNT_OF(kernel_rules);
