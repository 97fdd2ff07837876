# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The test suite of Debian testing's rdma-core; pyverbs.txt explains each skip
# guest: own -- 1/12 *
# timeout: 1200
# shellcheck disable=SC2153  # --net exports both RDMA_GID and RDMA_LID

runner=("$top/tools/testing/run-pyverbs" "$cache/newest/tests")

list_cases() {
	local usr=$cache/newest/usr

	PYTHONHOME=$usr "$usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" \
		--library-path "$usr/lib/x86_64-linux-gnu" "$usr/bin/python3" -B "${runner[@]}" --list
}

run_newest() {
	local table=${suite%/*}/pyverbs least=255

	[[ -z ${RDMA_LID-} ]] || least=210
	use_programs newest
	echo 16 >/proc/sys/vm/nr_hugepages
	/usr/bin/python3 -B "${runner[@]}" <(cat "$table.txt" ${RDMA_LID:+"$table-infiniband.txt"}) \
		"$least" "$pattern" --dev "$RDMA_DEV" --gid "$RDMA_GID"
}

main() {
	in_guest --cards 2 --net plain --mem 2G -- run_newest
}
