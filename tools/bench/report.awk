# SPDX-License-Identifier: GPL-2.0
#
# Add up the samples of tools/bench/run: LATENCY SIDE WORK VALUE COMMANDS.

{
	key = $1 " " $2 " " $3
	at = ++count[key]
	for (; at > 1 && values[key, at - 1] > $4 + 0; at--)
		values[key, at] = values[key, at - 1]
	values[key, at] = $4 + 0
	if ($5 != "-")
		commands[key] += $5
}

function quantile(key, share,    at, low) {
	at = 1 + (count[key] - 1) * share
	low = int(at)
	return values[key, low] + (at - low) * (values[key, low + (at > low)] - values[key, low])
}

# 0 stands for a work that was not measured.
function median(latency, side, work,    key) {
	key = latency " " side " " work
	return key in count ? quantile(key, 0.5) : 0
}

function ratio(a, b) {
	return b ? a / b : 0
}

function gain(latency, work) {
	return ratio(median(latency, "stock", work), median(latency, "ours", work))
}

function figure(value) {
	return sprintf(value >= 100 ? "%.0f" : "%.3g", value)
}

# A median, and the distance between the quartiles as a share of it
function cell(key, value) {
	if (!(key in count))
		return "-"
	return sprintf("%s ~%2.0f%%", figure(value),
		       100 * ratio(quantile(key, 0.75) - quantile(key, 0.25), quantile(key, 0.5)))
}

function commands_cell(key) {
	return key in commands ? sprintf("%g", sprintf("%.1f", commands[key] / count[key])) : "-"
}

function compare(latency, work, title, unit,    ours, stock) {
	ours = latency " ours " work
	stock = latency " stock " work
	if (ours in count)
		printf COMPARISON, title, cell(ours, median(latency, "ours", work) / unit),
		       cell(stock, median(latency, "stock", work) / unit),
		       stock in count ? figure(gain(latency, work)) : "-",
		       commands_cell(ours), commands_cell(stock)
}

function comparison(latency) {
	printf "\n" COMPARISON, "Firmware latency " latency " us", "ours", "stock", "ratio", "commands",
	       "of stock"
	compare(latency, "query_port", "ibv_query_port, us", 1)
	compare(latency, "query_gid", "ibv_query_gid_ex, us", 1)
	compare(latency, "query_speed", "Port speed, us", 1)
	compare(latency, "counters", "All of a port's counters, us", 1)
	compare(latency, "open", "Open and close, us", 1)
	compare(latency, "pd", "PD, us", 1)
	compare(latency, "cq", "CQ, us", 1)
	compare(latency, "mr_4k", "4 KiB MR, us", 1)
	compare(latency, "mr_2m", "2 MiB MR, us", 1)
	compare(latency, "qp", "RC QP to RTS, us", 1)
	compare(latency, "devx_object", "DEVX object, us", 1)
	compare(latency, "devx_query", "DEVX query, us", 1)
	compare(latency, "devx_umem", "2 MiB DEVX umem, us", 1)
	compare(latency, "odp_mr", "1 GiB ODP MR, us", 1)
	compare(latency, "fault_4k", "Page fault, 4 KiB, us", 1)
	compare(latency, "fault_1m", "Page faults, 1 MiB, us", 1)
	compare(latency, "fault_implicit", "The same, implicit MR, us", 1)
	compare(latency, "exit", "Exit with 20,000 objects, ms", 1000)
	compare(latency, "summary_10", "Summary of 10 objects, us", 1)
	compare(latency, "summary_100000", "Summary of 100,000, us", 1)
	compare(latency, "dump_10000", "Dump of 10,000, ms", 1000)
	compare(latency, "dump_100000", "Dump of 100,000, ms", 1000)
	compare(latency, "small_256m", "Register 256 MiB, ms", 1000)
	compare(latency, "small_1g", "Register 1 GiB, ms", 1000)
	compare(latency, "huge_256m", "256 MiB in huge pages, ms", 1000)
	compare(latency, "huge_1g", "1 GiB in huge pages, ms", 1000)
	compare(latency, "nvme_connect", "NVMe: connect, ms", 1000)
	compare(latency, "nvme_read_1", "NVMe: 4 KiB read, us", 1)
	compare(latency, "nvme_read_32", "The same, 32 at once, us", 1)
	compare(latency, "nvme_write", "NVMe: 128 KiB write, us", 1)
	compare(latency, "load", "modprobe of 4 devices, ms", 1000)
	compare(latency, "device_kib", "Memory for a device, KiB", 1)
	compare(latency, "qp_kib", "Memory for a QP, KiB", 1)
}

# With @bytes, a time is shown as a rate.
function path(work, title, bytes,    i, time) {
	printf "%-28s", title
	for (i = 1; i in sides; i++) {
		time = median(0, sides[i], work)
		printf " %12s", cell("0 " sides[i] " " work, bytes ? ratio(bytes, time) : time)
	}
	print ""
}

function data_path() {
	printf "\n%-28s %12s %12s %12s %12s %12s\n", "Data path", "ours", "busy host", "idle QPs",
	       "stock", "Soft-RoCE"
	path("memcpy_64k", "Host's memcpy, MB/s", 65536)
	path("write_64k", "64 KiB writes, MB/s", 65536)
	path("read_64k", "64 KiB reads, MB/s", 65536)
	path("ib_write_bw", "ib_write_bw, MB/s", 65536)
	path("write_64_batch", "64-byte writes, million/s", 1)
	path("write_64_single", "One 64-byte write, us")
	path("doorbell", "A bare doorbell write, us")
}

function least(a, b) {
	return a < b ? a : b
}

function most(a, b) {
	return a > b ? a : b
}

function target(title, value, relation, bound) {
	if (value)
		printf "%-58s %8s %2s %-5s %s\n", title, figure(value), relation, bound,
		       (relation == ">=" ? value >= bound : value <= bound) ? "met" : "MISSED"
}

function growth(large, small) {
	return ratio(median(0, "ours", large), median(0, "ours", small))
}

function verb_targets(    works, i, product, worst) {
	product = 1
	worst = gain(0, "pd")
	for (i = split("open pd cq mr_4k mr_2m qp", works); i; i--) {
		product *= gain(0, works[i])
		worst = least(worst, least(gain(0, works[i]), gain(200, works[i])))
	}
	target("ibv_query_port, times faster", gain(0, "query_port"), ">=", 20)
	target("Port speed, over the cheapest other ioctl",
	       most(growth("query_speed", "query_port"), growth("query_speed", "query_gid")), "<=", 1.5)
	target("Counters, times faster", gain(0, "counters"), ">=", 3)
	target("Six objects, geometric mean of times faster", product ^ (1 / 6), ">=", 2)
	target("The worst of them at either latency", worst, ">=", 1)
	target("Exit at latency 200, times faster", gain(200, "exit"), ">=", 5)
	target("Summary of 100,000, over that of 10", growth("summary_100000", "summary_10"), "<=", 1.2)
	target("Dump of 100,000, times faster", gain(0, "dump_100000"), ">=", 1.5)
	target("Dump of 100,000, over that of 10,000", growth("dump_100000", "dump_10000"), "<=", 12)
	target("Register 1 GiB, times faster at the worst",
	       least(least(gain(0, "small_1g"), gain(0, "huge_1g")),
		     least(gain(200, "small_1g"), gain(200, "huge_1g"))), ">=", 1)
	target("Register 1 GiB, over 256 MiB",
	       most(growth("small_1g", "small_256m"), growth("huge_1g", "huge_256m")), "<=", 4.8)
	target("NVMe, times faster at the worst",
	       least(least(least(gain(0, "nvme_connect"), gain(200, "nvme_connect")),
			   least(gain(0, "nvme_read_1"), gain(0, "nvme_read_32"))),
		     gain(0, "nvme_write")), ">=", 1)
	target("modprobe, times faster at the worst", least(gain(0, "load"), gain(200, "load")), ">=", 2)
	target("Stock's memory for a device, over ours", gain(0, "device_kib"), ">=", 1)
	target("Stock's memory for a QP, over ours", gain(0, "qp_kib"), ">=", 1)
}

function slowdown(side,    works, i, worst) {
	for (i = split("write_64k read_64k ib_write_bw write_64_batch write_64_single", works); i; i--)
		worst = most(worst, ratio(median(0, side, works[i]), median(0, "ours", works[i])))
	return worst
}

function path_targets() {
	target("64 KiB writes, percent of memcpy", 100 * growth("memcpy_64k", "write_64k"), ">=", 25)
	target("64 KiB reads, percent of memcpy", 100 * growth("memcpy_64k", "read_64k"), ">=", 25)
	target("ib_write_bw, percent of memcpy", 100 * growth("memcpy_64k", "ib_write_bw"), ">=", 10)
	target("64-byte writes in a doorbell's time", growth("doorbell", "write_64_batch"), ">=", 15)
	target("One 64-byte write, over a doorbell", growth("write_64_single", "doorbell"), "<=", 1.5)
	target("A bare doorbell write, us", median(0, "ours", "doorbell"), "<=", 23)
	target("The worst slowdown on a busy host", slowdown("busy"), "<=", 3)
	target("The worst slowdown with 10,000 idle QPs", slowdown("idle"), "<=", 1.25)
	target("An idle model, percent of a core", median(0, "idle", "model_ppm") / 1e4, "<=", 1)
}

END {
	COMPARISON = "%-30s %13s %13s %7s %9s %9s\n"
	split("ours busy idle stock rxe", sides)
	comparison(0)
	comparison(200)
	if ("0 ours write_64k" in count)
		data_path()
	print "\nTargets"
	verb_targets()
	path_targets()
}
