#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the virtual board.
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /sys /dev /tmp /var/tmp /home/bench/.ssh /usr
ln -s /bin /usr/bin
chmod 755 / /etc /bin /lib
mount -t tmpfs tmpfs /tmp
mount -t tmpfs tmpfs /var/tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir -p /dev/pts
mount -t devpts devpts /dev/pts

for module in virtio_mmio failover net_failover virtio_net; do
	[ ! -e "/modules/$module.ko" ] || insmod "/modules/$module.ko"
done
hostname virtual-a57
ip link set lo up
ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up

# Debian forbids sampling to ordinary users, and the kernel would throttle an emulated PMU.
echo 2 >/proc/sys/kernel/perf_event_paranoid
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

printf 'root:*:0:0::/:/bin/sh\nbench:*:1000:1000::/home/bench:/bin/sh\n' >/etc/passwd
printf 'root:x:0:\nbench:x:1000:\n' >/etc/group
cp /etc/user_key.pub /home/bench/.ssh/authorized_keys
chown -R bench:bench /home/bench
chmod -R go-rwx /home/bench
dropbearconvert openssh dropbear /etc/host_key /etc/dropbear_key
dropbear -s -w -r /etc/dropbear_key
echo 'The board is ready.'

# A shell that waits also reaps orphans.
while true; do sleep 3600; done
