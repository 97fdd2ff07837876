# SPDX-License-Identifier: GPL-2.0
#
# Add up the samples of tools/bench/run, and print the tables. The first file is "works". The
# second has lines of KERNEL LATENCY SIDE WORK VALUE COMMANDS.

/^#/ { next }

NR == FNR {
	works[++num_works] = $1
	units[$1] = $2
	tenths[$1] = $3
	titles[$1] = substr($0, match($0, "^[^ ]+ +[^ ]+ +[^ ]+ +") + RLENGTH)
	next
}

{
	key = $1 " " $2 " " $3 " " $4
	at = ++count[key]
	for (; at > 1 && values[key, at - 1] > $5 + 0; at--)
		values[key, at] = values[key, at - 1]
	values[key, at] = $5 + 0
	if ($6 != "-")
		commands[key] += $6
}

function quantile(key, share,    at, low) {
	at = 1 + (count[key] - 1) * share
	low = int(at)
	return values[key, low] + (at - low) * (values[key, low + (at > low)] - values[key, low])
}

# 0 stands for a work that was not measured.
function median(kernel, latency, side, work,    key) {
	key = kernel " " latency " " side " " work
	return key in count ? quantile(key, 0.5) : 0
}

function ratio(a, b) {
	return b ? a / b : 0
}

function gain_on(kernel, latency, work) {
	return ratio(median(kernel, latency, "stock", work), median(kernel, latency, "ours", work))
}

# On the kernel whose own modules are the faster
function gain(latency, work,    distro, latest) {
	distro = median("distro", latency, "stock", work)
	latest = median("latest", latency, "stock", work)
	return gain_on(latest && (!distro || latest < distro) ? "latest" : "distro", latency, work)
}

function figure(value) {
	return value ? sprintf(value >= 100 ? "%.0f" : "%.3g", value) : "-"
}

# A median, and the distance between the quartiles as a share of it
function cell(key, value) {
	if (!(key in count))
		return "-"
	return sprintf("%s ~%2.0f%%", figure(value),
		       100 * ratio(quantile(key, 0.75) - quantile(key, 0.25), quantile(key, 0.5)))
}

function time_cell(kernel, latency, side, work) {
	return cell(kernel " " latency " " side " " work,
		    median(kernel, latency, side, work) / (units[work] == "ms" ? 1000 : 1))
}

function commands_cell(key) {
	return key in commands ? sprintf("%.0f", commands[key] / count[key]) : "-"
}

function comparison(latency,    format, i, work, rows) {
	format = "%-28s %11s %11s %11s %11s %6s %6s %6s\n"
	for (i = 1; i <= num_works; i++) {
		work = works[i]
		if (!median("distro", latency, "ours", work) && !median("latest", latency, "ours", work))
			continue
		if (!rows++)
			printf "\n" format format, "Firmware latency " latency " us", "6.12:", "", "latest:",
			       "", "", "commands", "", "", "ours", "stock", "ours", "stock", "ratio", "ours",
			       "stock"
		printf format, titles[work] ", " units[work],
		       time_cell("distro", latency, "ours", work), time_cell("distro", latency, "stock", work),
		       time_cell("latest", latency, "ours", work), time_cell("latest", latency, "stock", work),
		       figure(gain(latency, work)), commands_cell("distro " latency " ours " work),
		       commands_cell("distro " latency " stock " work)
	}
}

function path_time(side, work) {
	return median("distro", 0, side, work)
}

# With @bytes, a time is shown as a rate.
function path(work, title, bytes,    sides, i, time) {
	split("ours switch idle busy stock rxe", sides)
	printf "%-26s", title
	for (i = 1; i in sides; i++) {
		time = path_time(sides[i], work)
		printf " %11s", cell("distro 0 " sides[i] " " work, bytes ? ratio(bytes, time) : time)
	}
	print ""
}

function data_path() {
	printf "\n%-26s %11s %11s %11s %11s %11s %11s\n", "Data path", "ours", "switch", "idle QPs",
	       "busy host", "stock", "Soft-RoCE"
	path("memcpy_64k", "Host's memcpy, MB/s", 65536)
	path("write_64k", "64 KiB writes, MB/s", 65536)
	path("read_64k", "64 KiB reads, MB/s", 65536)
	path("ib_write_bw", "ib_write_bw, MB/s", 65536)
	path("write_64_batch", "64-byte writes, million/s", 1)
	path("write_64_single", "One 64-byte write, us")
	path("doorbell", "A bare doorbell write, us")
}

END {
	comparison(0)
	comparison(200)
	if (path_time("ours", "write_64k") || path_time("switch", "write_64k"))
		data_path()
}
