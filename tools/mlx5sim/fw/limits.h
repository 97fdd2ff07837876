/* SPDX-License-Identifier: GPL-2.0 */
/* The limits that the capabilities advertise and the commands enforce. */
#ifndef MLX5SIM_FW_LIMITS_H
#define MLX5SIM_FW_LIMITS_H

#define LOG_MAX_EQS 7
#define LOG_MAX_OBJECTS 18
#define LOG_MAX_UCTX 15
#define LOG_MAX_QUEUE_SIZE 15
#define LOG_MAX_CQ_SIZE 22
#define LOG_MAX_RQT_SIZE 11
#define LOG_MAX_FLOW_TABLE_SIZE 20
#define LOG_MAX_FLOW_DESTINATIONS 7
#define LOG_MAX_FLOW_COUNTERS 12
#define MAX_FLOW_LEVEL 255
#define MAX_BW_SHARE 100
#define MAX_DEFINERS 255
#define MAX_Q_COUNTERS 255

#define LOG_MAX_KLMS 10
#define MAX_INDIRECTION 4

#define LOG_MAX_GROUPS 8
#define MAX_GROUP_MEMBERS 64

#define LOG_MAX_RD_ATOMIC 4
#define MAX_RD_ATOMIC (1 << LOG_MAX_RD_ATOMIC)
#define LOG_MAX_MESSAGE 30
#define LOG_MAX_RECEIVE_WQE 9

#define LOG_MAX_DC_STREAMS 6

#define LOG_MAX_LSO 18

/* Of a striding RQ */
#define MIN_LOG_STRIDE_SIZE 6
#define MAX_LOG_STRIDE_SIZE 13

/* Packet pacing */
#define NUM_RATES 128
#define MIN_KBPS 1
#define MAX_KBPS 400000000

#endif
