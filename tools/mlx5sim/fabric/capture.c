// SPDX-License-Identifier: GPL-2.0
#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../base/timer.h"
#include "capture.h"
#include "port.h"

/* How far the file may lag, for someone who reads it while the guest runs. */
#define FLUSH_NS (50 * NSEC_PER_MSEC)

/* Wireshark reads InfiniBand only inside Endace's record format, ERF. */
#define ERF_INFINIBAND 21
#define ERF_VARYING_LENGTH BIT(2)

struct erf_header {
	u64 time; /* little-endian, in units of 2^-32 s */
	u8 type;
	u8 flags;
	u16 record_len; /* the rest are big-endian */
	u16 losses;
	u16 wire_len;
};

struct capture {
	pcap_t *pcap;
	pcap_dumper_t *dumper;
	struct timer flush;
	u64 epoch; /* the date at which time_now() read 0 */
	bool is_ib;
	bool failed;
};

struct capture *capture_open(const char *path, bool is_ib)
{
	FILE *file = fopen(path, "we");
	struct capture *capture;
	struct timespec date;

	if (!file)
		return NULL;
	capture = zalloc(sizeof(*capture));
	capture->is_ib = is_ib;
	capture->pcap = pcap_open_dead_with_tstamp_precision(is_ib ? DLT_ERF : DLT_EN10MB,
							     PORT_MAX_MTU,
							     PCAP_TSTAMP_PRECISION_NANO);
	capture->dumper = capture->pcap ? pcap_dump_fopen(capture->pcap, file) : NULL;
	if (!capture->dumper)
		die("cannot start the capture");
	clock_gettime(CLOCK_REALTIME, &date);
	capture->epoch = date.tv_sec * NSEC_PER_SEC + date.tv_nsec - time_now();
	return capture;
}

static void flush(struct timer *timer)
{
	struct capture *capture = container_of(timer, struct capture, flush);

	timer_stop(timer);
	if (capture->failed ||
	    (!pcap_dump_flush(capture->dumper) && !ferror(pcap_dump_file(capture->dumper))))
		return;
	capture->failed = true;
	log_line("cannot write the capture, which ends here");
}

static void dump_as_erf(struct capture *capture, struct pcap_pkthdr header, const u8 *frame,
			bool bad_vcrc)
{
	u64 fraction = ((u64)header.ts.tv_usec << 32) / NSEC_PER_SEC;
	size_t len = header.len;
	struct {
		struct erf_header erf;
		u8 packet[PORT_MAX_MTU + VCRC_SIZE];
	} record;

	header.len += sizeof(record.erf) + VCRC_SIZE;
	header.caplen = header.len;
	record.erf = (struct erf_header){
		.time = htole64((u64)header.ts.tv_sec << 32 | fraction),
		.type = ERF_INFINIBAND,
		.flags = ERF_VARYING_LENGTH,
		.record_len = htobe16(header.len),
		.wire_len = htobe16(len + VCRC_SIZE),
	};
	store_be(mempcpy(record.packet, frame, len), VCRC_SIZE, vcrc(frame, len) ^ bad_vcrc);
	pcap_dump((u_char *)capture->dumper, &header, (const u8 *)&record);
}

void capture_frame(struct capture *capture, const u8 *frame, size_t len, bool bad_fcs)
{
	struct pcap_pkthdr header = { .caplen = len, .len = len };
	u64 date;

	if (capture->failed)
		return;
	date = capture->epoch + time_now();
	header.ts.tv_sec = (time_t)(date / NSEC_PER_SEC);
	header.ts.tv_usec = (long)(date % NSEC_PER_SEC);
	if (capture->is_ib)
		dump_as_erf(capture, header, frame, bad_fcs);
	else
		pcap_dump((u_char *)capture->dumper, &header, frame);
	if (!capture->flush.pending)
		timer_start(&capture->flush, FLUSH_NS, flush);
}

bool capture_close(struct capture *capture)
{
	bool complete;

	if (!capture)
		return true;
	flush(&capture->flush);
	complete = !capture->failed;
	pcap_dump_close(capture->dumper);
	pcap_close(capture->pcap);
	free(capture);
	return complete;
}
