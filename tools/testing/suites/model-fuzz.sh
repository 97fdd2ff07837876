# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# libFuzzer on the model's commands, work requests, packets, MADs and vfio-user, under ASan and UBSan
# guest: none
# timeout: 900

case_seconds=300
PATH=$cache/clang/bin:$PATH

# fuzz TARGET RUNS FLOOR FILE...: FLOOR is the percentage of the FILEs' lines that must run.
fuzz() {
	local program=$build/tests/$1_fuzz work=$scratch/$1 kept=$build/fuzz-failures
	local limit=-runs=$2 files=("${@:4}") input inputs covered total

	[[ -z ${RDMA_TEST_SECONDS-} ]] || limit=-max_total_time=$RDMA_TEST_SECONDS
	mkdir -p "$work" "$kept"
	# The values that memcmp() saw include addresses, which would make each run different.
	if ! LLVM_PROFILE_FILE=$work/raw UBSAN_OPTIONS=print_stacktrace=1 "$program" "$limit" \
		-seed="${RDMA_TEST_SEED:-1}" -use_cmp=0 -max_len=4096 -timeout=60 -detect_leaks=1 \
		-rss_limit_mb=2048 -close_fd_mask=2 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
		-report_slow_units=60 -artifact_prefix="$kept/$1-" >"$work/log" 2>&1; then
		head -n 80 "$work/log"
		input=$(sed -n 's/.*Test unit written to //p' "$work/log")
		fail "to replay it: LLVM_PROFILE_FILE=/dev/null $program -timeout=60 $input"
	fi

	inputs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log")
	llvm-profdata merge -o "$work/profile" "$work/raw"
	read -r covered total < <(llvm-cov report -instr-profile "$work/profile" "$program" \
		"${files[@]/#/$top/tools/mlx5sim/}" | awk '$1 == "TOTAL" { print $8 - $9, $8 }')
	echo "# $1: $inputs inputs ran $covered/$total lines of ${files[*]}"
	((covered * 100 >= total * $3 && total > 0)) || fail "that is under $3%"
}

test_command() {
	fuzz command 3000 85 card/{bar,dispatch}.c fw eth/{flow,rq,tir,tis}.c \
		transport/{address,multicast,qp_create,qp_modify,srq}.c
}

test_wqe() {
	fuzz wqe 3000 85 transport/{wqe,umr,requester,receive,scatter}.c fw/translate.c \
		eth/{sq,gather,lso,scatter}.c
}

test_packet() {
	fuzz packet 3000 85 transport/{packet,responder,response,acknowledge,datagram}.c \
		eth/{packet,checksum,match,steer,rss,scatter}.c
}

test_vfio_user() {
	fuzz vfio_user 3000 85 vfio-user pci/{aer,config,dma_space,endpoint,msix,sriov}.c
}

test_mad() {
	fuzz mad 1500 85 ib/{mad,sma,pma,switch,switch_sma}.c
}
