/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. Documentation/operate/troubleshooting.rst shows them at work. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM rdma_core

#if !defined(_IB_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _IB_TRACE_H

#include <linux/tracepoint.h>
#include <rdma/ib_device.h>

/* clang-format off */
TRACE_EVENT(rdma_event,
	    TP_PROTO(const struct ib_device *ibdev, u32 type, u32 port),
	    TP_ARGS(ibdev, type, port),
	    TP_STRUCT__entry(__array(char, dev, IB_DEVICE_NAME_MAX)
			     __field(u32, type)
			     __field(u32, port)),
	    TP_fast_assign(strscpy_pad(__entry->dev, ibdev->name);
			   __entry->type = type;
			   __entry->port = port;),
	    TP_printk("%s type=%u port=%u", __entry->dev, __entry->type, __entry->port));

TRACE_EVENT(rdma_port_speed,
	    TP_PROTO(const struct ib_device *ibdev, u32 port, u32 old_mbps, u32 mbps),
	    TP_ARGS(ibdev, port, old_mbps, mbps),
	    TP_STRUCT__entry(__array(char, dev, IB_DEVICE_NAME_MAX)
			     __field(u32, port)
			     __field(u32, old_mbps)
			     __field(u32, mbps)),
	    TP_fast_assign(strscpy_pad(__entry->dev, ibdev->name);
			   __entry->port = port;
			   __entry->old_mbps = old_mbps;
			   __entry->mbps = mbps;),
	    TP_printk("%s port=%u old_mbps=%u mbps=%u", __entry->dev, __entry->port,
		      __entry->old_mbps, __entry->mbps));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH device
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
