# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Containers: "rdma system", "rdma dev set", and an unprivileged user with a macvlan
# guest: --cards 2

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

test_device_nodes_are_open_to_all() {
	expect_equal "$(stat -c %a /dev/infiniband/{rdma_cm,uverbs0})" $'666\n666'
}

test_librdmacm_loads_its_module() {
	rmmod rdma_ucm
	rping -c -a 198.18.0.1 || true
	[[ -c /dev/infiniband/rdma_cm ]]
}

test_device_is_renamed_and_moved() {
	rdma system set netns exclusive
	expect_match "$(rdma system)" 'netns exclusive'
	ip netns add tenant
	expect_equal "$(ip netns exec tenant rdma dev)" ''
	rdma dev set mlx5_3 name tenant0
	rdma dev set tenant0 netns tenant
	expect_match "$(ip netns exec tenant ibv_devinfo -l)" $'1 HCA found:\n\ttenant0'
	expect_status 255 ibv_devinfo -d tenant0
	ip netns del tenant
	await prints tenant0 rdma dev
	await rdma system set netns shared
}

test_device_follows_its_function_in_exclusive_mode() {
	rdma system set netns exclusive
	ip netns add tenant
	devlink dev reload pci/0000:00:04.1 netns tenant
	await prints '^[0-9]+: mlx5_1: ' ip netns exec tenant rdma dev
	[[ $(rdma dev) != *mlx5_1:* ]]
	devlink -N tenant dev reload pci/0000:00:04.1 netns 1
	await prints mlx5_1: rdma dev
	ip netns del tenant
	await rdma system set netns shared
}

# find_tenant PID: set $tenant to that process's child, once it has its mounts.
find_tenant() {
	read -r tenant _ <"/proc/$1/task/$1/children" || true
	[[ $tenant && $(<"/proc/$tenant/comm") == sleep ]]
}

# As root of the tenant's user namespace, who is user 1000 outside it
inside() {
	setpriv --reuid 1000 --regid 1000 --clear-groups \
		nsenter --target "$tenant" --user --net --pid --mount --preserve-credentials "$@"
}

test_unprivileged_user_does_rdma_over_a_macvlan() {
	local tenant gids

	ip netns add far
	ip link set eth2 netns far up
	ip -n far address add 192.0.2.2/24 dev eth2
	ip link set eth0 up
	ip address add 192.0.2.1/24 dev eth0
	# Root's own program, on the tenant's device
	await prints c000:0201 grep -rs . /sys/class/infiniband/mlx5_0/ports/1/gids
	start_server ibv_rc_pingpong -d mlx5_0 -g 3
	expect_match "$(rdma resource show qp)" "pid $server "

	(cd / && exec setpriv --reuid 1000 --regid 1000 --clear-groups unshare --map-root-user --net --pid \
		--mount --fork --kill-child sh -c 'mount -t proc proc /proc && mount -t sysfs sys /sys && exec sleep 999') &
	await find_tenant $!
	ip link add macvlan0 link eth0 netns "$tenant" type macvlan mode bridge
	inside ip address add 192.0.2.9/24 dev macvlan0
	inside ip link set macvlan0 up
	await prints 'GID.*192.0.2.9' inside ibv_devinfo -v -d mlx5_0
	await prints 'GID.*192.0.2.2' ip netns exec far ibv_devinfo -v -d mlx5_2

	gids=$(inside ibv_devinfo -v | grep -F 'GID[')
	[[ $gids != *192.0.2.[12]* ]] || fail "$gids"
	[[ $(ibv_devinfo -v) != *192.0.2.9* ]]
	[[ $(inside rdma resource show qp) != *@(pid|ibv_rc_pingpong)* ]]

	start_cm_server far rping -s -C 5 -V
	run_cm_client rdma-ping-4 inside rping -c -a 192.0.2.2 -C 5 -V -v
	wait_for_server
	expect_match "$(inside cat /proc/self/uid_map)" '^ +0 +1000 +1$'
}
