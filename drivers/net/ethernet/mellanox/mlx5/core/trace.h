/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. Documentation/operate/troubleshooting.rst shows them at work. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mlx5

#if !defined(_MLX5_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _MLX5_TRACE_H

#include <linux/tracepoint.h>

#include "dev.h"

/* clang-format off */
TRACE_EVENT(mlx5_command,
	    TP_PROTO(const struct mlx5_core_dev *dev, const char *name, u16 op_mod, int err,
		     u64 nsecs),
	    TP_ARGS(dev, name, op_mod, err, nsecs),
	    TP_STRUCT__entry(__string(dev, dev_name(dev->device))
			     __string(name, name)
			     __field(u16, op_mod)
			     __field(int, err)
			     __field(u64, nsecs)),
	    TP_fast_assign(__assign_str(dev);
			   __assign_str(name);
			   __entry->op_mod = op_mod;
			   __entry->err = err;
			   __entry->nsecs = nsecs;),
	    TP_printk("%s %s op_mod=%#x err=%d nsecs=%llu", __get_str(dev), __get_str(name),
		      __entry->op_mod, __entry->err, __entry->nsecs));

TRACE_EVENT(mlx5_event,
	    TP_PROTO(const struct mlx5_core_dev *dev, const struct mlx5_eqe *eqe),
	    TP_ARGS(dev, eqe),
	    TP_STRUCT__entry(__string(dev, dev_name(dev->device))
			     __field(u8, type)
			     __field(u8, subtype)
			     __array(u8, data, sizeof_field(struct mlx5_eqe, data))),
	    TP_fast_assign(__assign_str(dev);
			   __entry->type = eqe->type;
			   __entry->subtype = eqe->subtype;
			   memcpy(__entry->data, eqe->data, sizeof(eqe->data));),
	    TP_printk("%s type=%#x subtype=%#x data=%s", __get_str(dev), __entry->type,
		      __entry->subtype, __print_hex_str(__entry->data, sizeof(__entry->data))));

TRACE_EVENT(mlx5_lag,
	    TP_PROTO(const struct mlx5_core_dev *dev, const char *mode, const u8 *tx_port,
		     u32 num_ports, u32 mbps, int err),
	    TP_ARGS(dev, mode, tx_port, num_ports, mbps, err),
	    TP_STRUCT__entry(__string(dev, dev_name(dev->device))
			     __string(mode, mode)
			     __array(char, tx_ports, 2 * MLX5_MAX_LAG_PORTS)
			     __field(u32, mbps)
			     __field(int, err)),
	    TP_fast_assign(__assign_str(dev);
			   __assign_str(mode);
			   snprintf(__entry->tx_ports, 2 * num_ports, "%u,%u,%u,%u", tx_port[0],
				    tx_port[1], tx_port[2], tx_port[3]);
			   __entry->mbps = mbps;
			   __entry->err = err;),
	    TP_printk("%s mode=%s tx_ports=%s mbps=%u err=%d", __get_str(dev), __get_str(mode),
		      __entry->tx_ports, __entry->mbps, __entry->err));

TRACE_EVENT(mlx5_fence,
	    TP_PROTO(const struct mlx5_core_dev *dev, const char *why),
	    TP_ARGS(dev, why),
	    TP_STRUCT__entry(__string(dev, dev_name(dev->device))
			     __string(why, why)),
	    TP_fast_assign(__assign_str(dev);
			   __assign_str(why);),
	    TP_printk("%s %s", __get_str(dev), __get_str(why)));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
