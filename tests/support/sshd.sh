# shellcheck shell=bash
# A private OpenSSH server on loopback. Source it after lib.sh.

PATH=$PATH:/usr/sbin

# Serves the current user; `ssh -F "$PWD/sshd/ssh_config" lab` reaches it. Called again after
# sshd_stop, it comes back on the same port with the same keys.
sshd_start() {
	local folder=$PWD/sshd port
	command -v sshd >/dev/null || skip "sshd is not installed"
	[[ $(getent passwd "$EUID") == *sh ]] || skip "this user has no shell to log in to"
	[ "$EUID" != 0 ] || mkdir -p /run/sshd
	if [ ! -d "$folder" ]; then
		port=$(/usr/bin/python3 -c 'import socket
with socket.create_server(("127.0.0.1", 0)) as s: print(s.getsockname()[1])')
		mkdir "$folder"
		ssh-keygen -q -t ed25519 -N '' -f "$folder/host_key"
		ssh-keygen -q -t ed25519 -N '' -f "$folder/user_key"
		echo "[127.0.0.1]:$port $(cat "$folder/host_key.pub")" >"$folder/known_hosts"
		cat >"$folder/sshd_config" <<-END
			ListenAddress 127.0.0.1:$port
			HostKey $folder/host_key
			AuthorizedKeysFile $folder/user_key.pub
			AuthenticationMethods publickey
			PidFile $folder/pid
			StrictModes no
			UsePAM no
			SetEnv HOME=$folder BISECT_BOARD_DIR=$folder/board
		END
		cat >"$folder/ssh_config" <<-END
			Host lab
			HostName 127.0.0.1
			Port $port
			UserKnownHostsFile $folder/known_hosts
			IdentityFile $folder/user_key
			IdentitiesOnly yes
		END
	fi
	"$(command -v sshd)" -f "$folder/sshd_config" -E "$folder/log"
	wait_until test -s "$folder/pid"
}

# Cuts open connections too, as a machine that goes down does.
sshd_stop() {
	local pid
	[ -s sshd/pid ] || return 0
	pid=$(cat sshd/pid)
	# shellcheck disable=SC2046
	kill -KILL $(sshd_processes "$pid") 2>/dev/null || true
	rm -f sshd/pid
}

sshd_processes() {
	local child
	echo "$1"
	for child in $(pgrep -P "$1" sshd); do
		sshd_processes "$child"
	done
}
