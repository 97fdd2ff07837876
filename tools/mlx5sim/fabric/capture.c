// SPDX-License-Identifier: GPL-2.0
#include <pcap/pcap.h>
#include <stdlib.h>
#include <time.h>

#include "../base/timer.h"
#include "capture.h"
#include "port.h"

/* How far the file may lag, for someone who reads it while the guest runs. */
#define FLUSH_NS (50 * NSEC_PER_MSEC)

struct capture {
	pcap_t *pcap;
	pcap_dumper_t *dumper;
	struct timer flush;
	u64 epoch; /* the date at which time_now() read 0 */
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
	capture->pcap = pcap_open_dead_with_tstamp_precision(is_ib ? DLT_INFINIBAND : DLT_EN10MB,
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

void capture_frame(struct capture *capture, const u8 *frame, size_t len)
{
	struct pcap_pkthdr header = { .caplen = len, .len = len };
	u64 date;

	if (!capture || capture->failed)
		return;
	date = capture->epoch + time_now();
	header.ts.tv_sec = (time_t)(date / NSEC_PER_SEC);
	header.ts.tv_usec = (long)(date % NSEC_PER_SEC);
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
