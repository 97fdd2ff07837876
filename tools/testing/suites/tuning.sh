# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What inventory and tuning scripts ask of ethtool, devlink and debugfs, and its effect on frames
# guest: --cards 2 --net plain -- 1/3 ...
# long guest: --cards 2 --net plain
# long guest: --cards 2 --net plain --kernel latest
# long guest: --cards 2 --net plain --drivers stock -- both_*

# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

pf=0000:00:04.0

test_both_give_their_versions() {
	expect_match "$(devlink dev info "pci/$pf")" 'fixed:.*fw.psid MT_[0-9]+.*running:.*fw.version [0-9]+\.[0-9]+\.[0-9]{4}'
	expect_match "$(devlink health diagnose "pci/$pf" reporter fw)" 'Syndrome: 0'
}

test_both_show_the_lag_in_debugfs() {
	local lag=/sys/kernel/debug/mlx5/$pf/lag

	expect_equal "$(cat "$lag"/{state,members} | xargs)" "disabled $pf ${pf%0}1"
	at_exit 'ip link delete bond7; ip link set eth0 up; ip link set eth1 up; ping -c 1 -w 60 192.0.2.2'
	printf '%s\n' 'link add bond7 up type bond mode balance-xor miimon 100' \
		'link set eth'{0,1}' down' 'link set eth'{0,1}' master bond7' | ip -batch -
	await prints '^active.roce.queue_affinity.1:1.2:2$' cat "$lag"/{state,type,port_sel_mode,mapping}
}

# send_to PORT...: a datagram from the peer to each. Sets $spread to how many each channel got.
send_to() {
	local before=() channel

	for channel in 0 1; do
		before+=("$(counter eth0 "rx${channel}_bytes")")
	done
	# shellcheck disable=SC2016  # for the inner shell
	on-peer bash -c 'for port; do printf %01400d 0 >"/dev/udp/192.0.2.1/$port"; done; ping -c 1 192.0.2.1' - "$@"
	spread=
	for channel in 0 1; do
		spread+=" $((($(counter eth0 "rx${channel}_bytes") - before[channel]) / 1400))"
	done
}

# spreads_as REGEX PORT...
spreads_as() {
	send_to "${@:2}"
	[[ $spread =~ ^\ $1$ ]]
}

test_both_steer_and_drop_by_rule() {
	at_exit 'ethtool -N eth0 delete 1; ethtool -N eth0 delete 2; ethtool -K eth0 ntuple off; ethtool -G eth0 tx 1024'
	ethtool -K eth0 ntuple on
	ethtool -N eth0 flow-type udp4 dst-ip 192.0.2.1 action 1 loc 1
	ethtool -N eth0 flow-type udp4 dst-ip 192.0.2.1 dst-port 7 action -1 loc 2
	await spreads_as '0 8' {1..9}
	expect_match "$(ethtool -n eth0)" 'Total 2 rules.*Direct to queue 1.*Drop'
	expect_status 1 ethtool -L eth0 combined 1

	ethtool -N eth0 flow-type udp4 dst-ip 192.0.2.1 action 0 loc 1
	ethtool -G eth0 tx 512
	await spreads_as '8 0' {1..9}
	ip link set eth0 down
	ip link set eth0 up
	on-peer ping -c 1 -w 60 192.0.2.1
	await spreads_as '8 0' {1..9}
}

test_bad_rule_changes_nothing() {
	local objects rule

	ethtool -N eth0 flow-type tcp6 dst-port 7 action 1 loc 1
	at_exit 'ethtool -N eth0 delete 1'
	objects=$(settled_objects)
	for rule in 'tcp6 dst-port 7 action 0 loc 2' 'tcp4 action 2 loc 1' 'tcp4 tos 4 action 0 loc 1' 'sctp4 action 0 loc 1'; do
		# shellcheck disable=SC2086  # words
		expect_match "$(ethtool -N eth0 flow-type $rule 2>&1)" 'Cannot insert'
	done
	mlx5simctl fault refuse CREATE_TIR
	expect_match "$(ethtool -N eth0 flow-type ether proto 0x88b5 action 0 loc 1 2>&1)" 'Cannot insert'
	expect_match "$(ethtool -n eth0)" 'Total 1 rules.*TCP over IPv6'
	expect_equal "$(settled_objects)" "$objects"
}

test_both_hash_the_chosen_fields() {
	at_exit 'ethtool -N eth0 rx-flow-hash udp4 sdfn'
	await spreads_as '[1-9][0-9]* [1-9][0-9]*' {1..20}
	ethtool -N eth0 rx-flow-hash udp4 sd
	await spreads_as '(20 0|0 20)' {1..20}
	[[ $(ethtool -n eth0 rx-flow-hash udp4) != *L4* ]]
}

link_returns() {
	ping -c 1 -w 60 192.0.2.2
}

test_both_choose_a_speed() {
	at_exit 'ethtool -s eth0 autoneg on; await prints ^100000 cat /sys/class/net/eth0/speed; link_returns'
	ethtool -s eth0 speed 25000 autoneg off
	await prints '^25000$' on-peer cat /sys/class/net/eth2/speed
	await prints 'Speed: 25000Mb/s.*Auto-negotiation: off' ethtool eth0
	expect_match "$(ethtool -s eth0 speed 12345 autoneg off 2>&1)" 'Invalid argument'
}

test_both_need_the_same_fec_as_their_peer() {
	at_exit 'ethtool --set-fec eth0 encoding auto; on-peer ethtool --set-fec eth2 encoding auto; link_returns'
	ethtool --set-fec eth0 encoding off
	await prints 'Active FEC encoding: Off' on-peer ethtool --show-fec eth2
	await prints 'result is PASS.*Link Test' ethtool -t eth0 online
	on-peer ethtool --set-fec eth2 encoding rs
	await prints '^0$' cat /sys/class/net/eth0/carrier
	expect_status 2 ethtool -t eth0 online
}

test_link_settings_outlast_a_reset() {
	at_exit 'ethtool -s eth0 autoneg on; ethtool --set-fec eth0 encoding auto; link_returns'
	ethtool -s eth0 speed 25000 autoneg off
	ethtool --set-fec eth0 encoding baser
	dmesg --clear
	mlx5simctl fault aer 0.0 nonfatal
	await prints '04.0: the function has been reset, and runs again' dmesg
	await prints 'Active FEC encoding: BaseR' on-peer ethtool --show-fec eth2
	await prints '^25000$' cat /sys/class/net/eth0/speed
}

test_both_read_the_module() {
	at_exit 'mlx5simctl link 0.1 up'
	expect_match "$(ethtool -m eth1)" 'QSFP28.*Vendor name +: mlx5sim'
	mlx5simctl link 0.1 down
	expect_status 1 ethtool -m eth1
}

test_failed_queue_is_reported_and_recovers_when_told() {
	local health=(devlink health show "pci/$pf" reporter tx)

	expect_match "$(devlink health diagnose "pci/$pf" reporter rx)" 'RQs:.*channel ix: 1 rqn: [0-9]+ pc: [0-9]+'
	at_exit "mlx5simctl fault clear; devlink health set pci/$pf reporter tx auto_recover true"
	devlink health set "pci/$pf" reporter tx auto_recover false
	mlx5simctl fault fail-sq all
	! ping -c 1 -W 0.01 192.0.2.2 || fail 'a failed queue has sent'
	await prints 'state error error [1-9]' "${health[@]}"
	mlx5simctl fault clear
	devlink health recover "pci/$pf" reporter tx
	expect_match "$("${health[@]}")" 'state healthy'
	link_returns
}

moderation_changes() {
	ping -q -f -c 300 -w 30 192.0.2.2
	model_stat_exceeds commands.MODIFY_CQ "$1"
}

test_moderation_adapts() {
	local before

	at_exit 'ethtool -C eth0 adaptive-rx off adaptive-tx off'
	ethtool -C eth0 adaptive-rx on adaptive-tx on
	expect_match "$(ethtool -c eth0)" 'Adaptive RX: on +TX: on'
	before=$(model_stat commands.MODIFY_CQ) || before=0
	await moderation_changes "$before"
}

test_both_stamp_frames_by_their_ptp_clock() {
	[[ $(ethtool -T eth0) =~ hardware-receive.*Clock:\ ([0-9]+) ]] || fail 'eth0 has no clock'
	python3 -IS - "/dev/ptp${BASH_REMATCH[1]}" <<-'END'
		import array, fcntl, os, select, socket, struct, sys, time
		SIOCSHWTSTAMP, SO_TIMESTAMPING, TX_RX_RAW_HARDWARE = 0x89b0, 37, 0x45
		clock = ~os.open(sys.argv[1], os.O_RDWR) << 3 | 3
		echo = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP)
		def stamp_frames(on):
		    config = array.array("i", [0, on, on])
		    fcntl.ioctl(echo, SIOCSHWTSTAMP, struct.pack("16sP16x", b"eth0", config.buffer_info()[0]))
		def next_stamp(event, flags):
		    waiter = select.poll()
		    waiter.register(echo, event)
		    assert waiter.poll(60000)
		    stamps = [c[2] for c in echo.recvmsg(200, 500, flags)[1] if c[1] == SO_TIMESTAMPING]
		    seconds, nanoseconds = struct.unpack("6q", stamps[0])[4:]
		    return seconds * 10**9 + nanoseconds
		stamp_frames(1)
		echo.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPING, TX_RX_RAW_HARDWARE)
		time.clock_settime(clock, 1000)
		before = time.clock_gettime_ns(clock)
		echo.sendto(bytes.fromhex("0800f7ff00000000"), ("192.0.2.2", 0))
		sent = next_stamp(select.POLLERR, socket.MSG_ERRQUEUE)
		received = next_stamp(select.POLLIN, 0)
		stamp_frames(0)
		assert 1000e9 <= before < sent < received < time.clock_gettime_ns(clock) < 1200e9
	END
}
