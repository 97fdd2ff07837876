/* SPDX-License-Identifier: GPL-2.0 */
/* For ib_core's suites: devices that have no hardware, and a netlink client. */
#ifndef _IB_CORE_TESTS_HELPERS_H
#define _IB_CORE_TESTS_HELPERS_H

#include <kunit/test.h>
#include <net/netlink.h>
#include <rdma/ib_driver.h>
#include <uapi/rdma/rdma_netlink.h>

/* The test's end undoes these, and with them all that the helpers below make. */
void *fake_device(struct kunit *test, size_t size, u32 num_ports);
void fake_register(struct kunit *test, struct ib_device *ibdev);
void fake_unregister(struct kunit *test, struct ib_device *ibdev);

/* Destroy the settings that the device was made with. */
void fake_forget(struct kunit *test, struct ib_device *ibdev);

/* A QP whose query gives @status, or fails if @error is set */
struct fake_qp {
	struct ib_qp qp;
	struct ib_qp_attr status;
	int error;
};

/* Add and show a resource that @owner, or else the test's thread, owns. */
void fake_show(struct kunit *test, struct ib_resource *res, struct ib_device *ibdev,
	       enum ib_resource_type type, const char *owner);
void fake_destroy(struct kunit *test, struct ib_resource *res);
struct fake_qp *fake_qp(struct kunit *test, struct ib_device *ibdev, u32 number,
			enum ib_qp_type type, struct ib_srq *srq);

/* Assert that a verbs object was made, and destroy it at the test's end, or sooner. */
void *until_the_end(struct kunit *test, void *object);
void destroy_now(struct kunit *test, void *object);

/* For cases that run with each way of polling a CQ */
struct poll_case {
	const char *name;
	enum ib_poll_context context;
};

extern const struct poll_case poll_cases[3];

struct socket *client_open(struct kunit *test, int protocol);

/* The next message, which lasts until the next call; or NULL if none is waiting. */
const struct nlmsghdr *client_next(struct kunit *test, struct socket *sock);

struct sk_buff *request_new(struct kunit *test, int type, int flags, const void *header,
			    size_t len);
struct sk_buff *nldev_request(struct kunit *test, int command, int flags,
			      const struct ib_device *ibdev);
void request_send(struct kunit *test, struct socket *sock, struct sk_buff *request);

/* @reply is a copy of the last reply, if there was one. */
struct answer {
	int err;
	bool explained;
	unsigned int count;
	const struct nlmsghdr *reply;
};

typedef void reply_fn(struct kunit *test, const struct nlmsghdr *reply, void *data);

/* Send @request and read to the end of the answer. @each may be NULL. */
struct answer ask_each(struct kunit *test, int protocol, struct sk_buff *request, reply_fn *each,
		       void *data);

static inline struct answer ask(struct kunit *test, struct sk_buff *request)
{
	return ask_each(test, NETLINK_RDMA, request, NULL, NULL);
}

/* The request must succeed with one reply. */
const struct nlmsghdr *reply_to(struct kunit *test, struct sk_buff *request);
void expect_refusal(struct kunit *test, struct sk_buff *request, int err);

/* The value of an integer attribute of any width, or -1 for a NULL @attr */
s64 value_of(const struct nlattr *attr);

static inline s64 reply_value(const struct nlmsghdr *reply, int type)
{
	return value_of(nlmsg_find_attr(reply, 0, type));
}

static inline s64 nested_value(const struct nlattr *nest, int type)
{
	return value_of(nla_find_nested(nest, type));
}

/* The value of the entry of @table that has this name, or -1 */
s64 named_value(const struct nlattr *table, int name_type, const char *name, int value_type);

#endif
