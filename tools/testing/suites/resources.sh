# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# "rdma res" shows a program's objects, and the same on Debian's modules
# guest: --cards 2 --net plain
# guest: --cards 2 --net plain --drivers stock

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

# The server makes its objects, and waits for a client that never comes.
hold_objects() {
	start_server ibv_srq_pingpong -d mlx5_0 -g "$RDMA_GID" -q 2 -s 3000
	trap 'kill "$server"; wait "$server" || true' EXIT
	owner="pid $server comm ibv_srq_pingpon"
}

# count TYPE
count() {
	[[ $(rdma res show mlx5_0) =~ \ $1\ ([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}

test_counts_rise_and_fall() {
	local qps contexts

	qps=$(count qp) contexts=$(count ctx)
	(
		hold_objects
		expect_equal "$(count qp) $(count ctx)" "$((qps + 2)) $((contexts + 1))"
	)
	expect_equal "$(count qp) $(count ctx)" "$qps $contexts"
}

test_each_object_names_its_owner() {
	hold_objects
	expect_match "$(rdma res show ctx dev mlx5_0 pid "$server")" "^dev mlx5_0 ctxn [0-9]+ $owner *$"
	expect_match "$(rdma res show pd pid "$server")" " pdn [0-9]+ .*users 4 ctxn [0-9]+ $owner *$"
	expect_match "$(rdma res show cq pid "$server")" " cqn [0-9]+ cqe 511 users 4 .*$owner *$"
	expect_match "$(rdma res show mr pid "$server")" " rkey 0x.* mrlen 3000 pdn [0-9]+ $owner *$"
	# Here iproute2 6.1 prints the list of QPs in place of the name.
	expect_match "$(rdma res show srq pid "$server")" " type BASIC lqpn [0-9]+[-,][0-9]+ .*pid $server "
	expect_match "$(rdma res show qp pid "$server")" \
		"^(link mlx5_0/1 lqpn [0-9]+ rqpn 0 type RC state INIT [^/]* $owner *"$'\n?){2}$'
}

test_filters_select() {
	hold_objects
	[[ $(rdma res show qp pid "$server") =~ lqpn\ ([0-9]+) ]]
	expect_equal "$(rdma res show qp link mlx5_0/1 lqpn "${BASH_REMATCH[1]}" | wc -l)" 1
	expect_equal "$(rdma res show qp link mlx5_0/1 type RC state INIT | wc -l)" 2
	expect_equal "$(rdma res show qp link mlx5_0/1 state RTS pid "$server")" ''
	expect_equal "$(rdma res show qp link mlx5_1/1 pid "$server")" ''
	[[ $(rdma res show mr dev mlx5_0 mrlen 3000) =~ mrn\ ([0-9]+) ]]
	expect_match "$(rdma res show mr dev mlx5_0 mrn "${BASH_REMATCH[1]}")" "mrlen 3000 .*$owner"
}

test_json_has_the_same() {
	hold_objects
	expect_match "$(rdma -j res show mr pid "$server")" \
		'^\[\{"ifindex":[0-9]+,"ifname":"mlx5_0",.*"mrlen":3000,.*"pid":'"$server"',"comm":"ibv_srq_pingpon"\}\]$'
	expect_match "$(rdma -j res show mlx5_0)" '"pd":[1-9].*"cm_id":0,.*"srq":[1-9]'
}

test_another_pid_namespace_sees_no_pid() {
	hold_objects
	output=$(unshare --pid --fork rdma res show mr dev mlx5_0 mrlen 3000)
	expect_match "$output" 'mrlen 3000'
	[[ $output != *pid* ]] || fail "$output"
}
