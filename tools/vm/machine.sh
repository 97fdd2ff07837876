# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The guest's machine: tools/vm/run's options as a QEMU command line, in the array "qemu".

declare cache build dir accel cpu cpus mem kernel iommu out terminal virtio_net
qemu_program=$cache/qemu/qemu-system-x86_64

# QEMU's own default lacks the rest of x86-64-v2, for which NumPy and DPDK are built.
choose_cpu() {
	local name=${cpu%%,*} known

	if [[ -z $cpu ]]; then
		[[ $accel == kvm ]] && cpu=host || cpu=qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt
		return
	fi
	# QEMU minds the case of a name.
	known=$("$qemu_program" -cpu help | awk -v name="${name,,}" '
		/^Recognized/ { flags = 1 }
		!flags && tolower($1) == name { print $1 }')
	[[ $known ]] || die "--cpu takes a name from '$qemu_program -cpu help', not '$name'"
	[[ $known != host || $accel == kvm ]] || die "--cpu host needs --accel kvm"
	cpu=$known${cpu#"$name"}
}

# share TAG PATH [OPTION]. QEMU reads a doubled comma as text.
share() {
	qemu+=(-fsdev "local,id=$1,security_model=none,multidevs=remap,path=${2//,/,,}${3:+,$3}"
		-device "virtio-9p-pci,fsdev=$1,mount_tag=$1,multifunction=on,addr=2.$((shares++))")
}

# The first of a cable's two ends to start is the one that listens.
add_virtio_net() {
	local path=${virtio_net#socket:} server=off

	[[ -S $path ]] || server=on own_sockets+=("$path")
	qemu+=(-netdev "stream,id=net,server=$server,addr.type=unix,addr.path=${path//,/,,}"
		-device "virtio-net-pci,netdev=net,romfile=,addr=1.0")
}

describe_machine() {
	local accelerator=tcg,thread=multi shares=0
	local options='panic=-1 oops=panic mitigations=off tsc=reliable no_timer_check cryptomgr.notests'

	# A guest on a busy host can misjudge its TSC's rate many times over. The TSC is the host's, whose
	# BogoMIPS are twice its MHz.
	options+=" tsc_early_khz=$(awk '$1 == "bogomips" { printf "%d", $3 * 500; exit }' /proc/cpuinfo)"
	# Netdevs, namespaces and modules wait for RCU at every step. Tests cut those waits short.
	[[ -z ${RDMA_TEST_SAMPLE-} ]] || options+=' rcupdate.rcu_expedited=1 rcutree.jiffies_till_first_fqs=0'
	# Checking each DMA mapping makes the debug kernel half as slow again.
	[[ -n ${RDMA_TEST_LONG-} ]] || options+=' dma_debug=off'
	[[ ! $iommu ]] || options+=' intel_iommu=on iommu.strict=1'
	[[ $accel == tcg ]] || accelerator=kvm
	qemu=("$qemu_program" -nodefaults -no-user-config -no-reboot -display none
		-accel "$accelerator" -cpu "$cpu" -smp "$cpus"
		-m "${mem}M" -M "q35,memory-backend=ram,sata=off,smbus=off"
		-object "memory-backend-memfd,id=ram,share=on,size=${mem}M"
		-kernel "$cache/$kernel/vmlinuz" -initrd "$build/$kernel/initramfs"
		-acpitable "file=${cache//,/,,}/qemu/wake.aml"
		-append "console=ttyS0 loglevel=5 $options"
		-chardev "file,id=console,path=${dir//,/,,}/console.log" -serial chardev:console
		-device "virtio-serial-pci,max_ports=4,addr=3.0" -chardev "stdio,id=stdio,signal=off")
	# In caching mode the guest announces each new mapping, which the model must hear of.
	[[ ! $iommu ]] || qemu+=(-device "intel-iommu,caching-mode=on,intremap=off")
	if [[ $terminal ]]; then
		qemu+=(-device "virtconsole,chardev=stdio")
	else
		qemu+=(-device "virtserialport,chardev=stdio,name=stdin")
	fi

	share host / readonly=on
	share programs "$cache/programs/root" readonly=on
	share job "$dir"
	[[ -z $out ]] || share out "$out"
	[[ -z $virtio_net ]] || add_virtio_net
}
