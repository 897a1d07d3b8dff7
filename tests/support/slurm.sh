# shellcheck shell=bash
# A private Slurm with the nodes b1 and b2. Source it after lib.sh, before anything else is done:
# srun listens on every address, so the script starts again in a network namespace of its own.

PATH=$PATH:/usr/sbin

if [ -z "${SLURM_MUNGE_SOCKET-}" ]; then
	for tool in munged slurmctld slurmd srun ip; do
		command -v "$tool" >/dev/null || skip "$tool is not installed"
	done
	isolate=(unshare --net)
	[ "$EUID" = 0 ] || isolate+=(--user --map-current-user --keep-caps)
	"${isolate[@]}" ip link set lo up || skip "network namespaces are not allowed"

	# munged checks the owners of its folders, which a user namespace would hide.
	munge=$(mktemp -d)
	chmod 755 "$munge"
	(umask 077 && head -c 64 /dev/urandom >"$munge/key")
	munged --foreground --force --socket="$munge/socket" --key-file="$munge/key" \
		--pid-file="$munge/pid" --seed-file="$munge/seed" 2>"$munge/log" &
	trap 'kill $! && wait; rm -rf "$munge"' EXIT
	wait_until test -S "$munge/socket"
	SLURM_MUNGE_SOCKET=$munge/socket "${isolate[@]}" bash "$0" "$@"
	exit
fi

ip link set lo up
# Without an address besides 127.0.0.1, Slurm's name look-ups fail.
ip address add 127.0.0.2/8 dev lo

slurm_start() {
	export SLURM_CONF=$PWD/slurm/slurm.conf
	mkdir -p slurm/state
	cat >"$SLURM_CONF" <<-END
		ClusterName=lab
		SlurmctldHost=localhost(127.0.0.1)
		SlurmUser=$(id -un)
		SlurmdUser=$(id -un)
		AuthInfo=socket=$SLURM_MUNGE_SOCKET
		StateSaveLocation=$PWD/slurm/state
		SlurmdSpoolDir=$PWD/slurm/spool-%n
		SlurmctldPidFile=$PWD/slurm/controller.pid
		SlurmdPidFile=$PWD/slurm/%n.pid
		SlurmctldLogFile=$PWD/slurm/controller.log
		SlurmdLogFile=$PWD/slurm/%n.log
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SlurmdParameters=config_overrides
		MpiDefault=none
		MailProg=/bin/true
		ReturnToService=2
		SlurmdTimeout=10
		KillWait=2
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		NodeName=b1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=2 Features=a57
		NodeName=b2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=2 Features=a57
		PartitionName=lab Nodes=b1,b2 Default=YES State=UP
	END
	slurmctld -c
	slurmd -N b1
	slurmd -N b2
	wait_until slurm_is_idle
}

slurm_is_idle() {
	[ "$(sinfo --noheader --format='%D %T' 2>/dev/null)" = '2 idle' ]
}

# Ends a node as a power cut would: its daemon and whatever runs on it, without a word.
slurm_kill_node() {
	local pids
	pids=$(SLURMD_NODENAME=$1 scontrol listpids 2>/dev/null | awk '$1 + 0 > 0 { print $1 }') || true
	# shellcheck disable=SC2046,SC2086
	kill -KILL $(cat "slurm/$1.pid") $pids $(slurm_step_daemons "$1") 2>/dev/null || true
	rm -f "slurm/$1.pid"
}

# Each step's daemon leaves its parent, but keeps the node's log open.
slurm_step_daemons() {
	find /proc/[0-9]*/fd -lname "$PWD/slurm/$1.log" 2>/dev/null | cut -d / -f 3
}

slurm_stop() {
	local node
	for node in b1 b2; do
		[ ! -f "slurm/$node.pid" ] || slurm_kill_node "$node"
	done
	[ ! -f slurm/controller.pid ] || kill -KILL "$(cat slurm/controller.pid)"
}
