# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# rdma-core's own test suite; pyverbs.txt explains each skip
# guest: --cards 2 --net plain -- 1/6 *
# guest: --link infiniband --cards 4 --switch --net plain --mem 2G -- 1/12 *
# timeout: 900
# shellcheck disable=SC2153  # --net exports both RDMA_GID and RDMA_LID

# run_pyverbs ARG...
run_pyverbs() {
	local referees=$cache/referees/usr

	PYTHONPATH=$referees/lib/python3/dist-packages LD_LIBRARY_PATH=$referees/lib/x86_64-linux-gnu \
		/usr/bin/python3 "$top/tools/testing/run-pyverbs" "$referees/share/doc/rdma-core/tests" "$@"
}

list_cases() {
	run_pyverbs --list
}

main() {
	local status=0 least=197

	[[ -z ${RDMA_LID-} ]] || least=159
	echo 16 >/proc/sys/vm/nr_hugepages
	run_pyverbs <(cat "${suite%.sh}.txt" ${RDMA_LID:+"${suite%.sh}-infiniband.txt"}) \
		"$least" "$pattern" --dev "$RDMA_DEV" --gid "$RDMA_GID" || status=$?
	echo 0 >/proc/sys/vm/nr_hugepages
	return "$status"
}
