// SPDX-License-Identifier: GPL-2.0
#include <linux/net.h>
#include <net/sock.h>
#include <rdma/ib_settings.h>
#include <rdma/ib_counters.h>

#include "helpers.h"

#define RECEIVE_SIZE SZ_8K

/* @next and @left describe what is still unread of @buffer. */
struct client {
	struct nlmsghdr *next;
	int left;
	char buffer[RECEIVE_SIZE];
};

KUNIT_DEFINE_ACTION_WRAPPER(put_action, ib_put_device, struct ib_device *);
KUNIT_DEFINE_ACTION_WRAPPER(forget_action, ib_settings_destroy, struct ib_settings *);
KUNIT_DEFINE_ACTION_WRAPPER(unregister_action, ib_device_unregister, struct ib_device *);
KUNIT_DEFINE_ACTION_WRAPPER(release_action, sock_release, struct socket *);
KUNIT_DEFINE_ACTION_WRAPPER(free_skb_action, consume_skb, struct sk_buff *);

void *fake_device(struct kunit *test, size_t size, u32 num_ports)
{
	struct ib_device *ibdev = ib_device_alloc(size, NULL, num_ports);

	KUNIT_ASSERT_NOT_NULL(test, ibdev);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_action, ibdev), 0);
	ibdev->functions[0] = ib_settings_create();
	KUNIT_ASSERT_NOT_NULL(test, ibdev->functions[0]);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, forget_action, ibdev->functions[0]),
			0);
	return ibdev;
}

void fake_forget(struct kunit *test, struct ib_device *ibdev)
{
	kunit_release_action(test, forget_action, ibdev->functions[0]);
}

void fake_register(struct kunit *test, struct ib_device *ibdev)
{
	KUNIT_ASSERT_EQ(test, ib_device_register(ibdev, "kunit_"), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, unregister_action, ibdev), 0);
}

void fake_unregister(struct kunit *test, struct ib_device *ibdev)
{
	kunit_release_action(test, unregister_action, ibdev);
}

static void destroy_action(void *data)
{
	struct ib_resource *res = data;

	ib_resource_hide(res);
	if (res->type == IB_RES_QP)
		ib_counters_forget_qp(container_of(res, struct ib_qp, object.res));
	ib_resource_remove(res);
}

void fake_show(struct kunit *test, struct ib_resource *res, struct ib_device *ibdev,
	       enum ib_resource_type type, const char *owner)
{
	KUNIT_ASSERT_EQ(test, ib_resource_add(res, ibdev, type, NULL, task_tgid(current), owner),
			0);
	ib_resource_show(res);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, destroy_action, res), 0);
}

void fake_destroy(struct kunit *test, struct ib_resource *res)
{
	kunit_release_action(test, destroy_action, res);
}

static int query_qp(struct ib_qp *qp, struct ib_qp_attr *status)
{
	const struct fake_qp *fake = container_of(qp, struct fake_qp, qp);

	*status = fake->status;
	return fake->error;
}

static const struct ib_verbs_ops fake_verbs = { .query_qp = query_qp };

struct fake_qp *fake_qp(struct kunit *test, struct ib_device *ibdev, u32 number,
			enum ib_qp_type type, struct ib_srq *srq)
{
	struct fake_qp *fake = kunit_kzalloc(test, sizeof(*fake), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fake);
	ibdev->verbs = &fake_verbs;
	fake->qp =
		(struct ib_qp){ .object.ibdev = ibdev, .type = type, .number = number, .srq = srq };
	fake_show(test, &fake->qp.object.res, ibdev, IB_RES_QP, NULL);
	return fake;
}

void *until_the_end(struct kunit *test, void *object)
{
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, object);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, ib_object_destroy, object), 0);
	return object;
}

void destroy_now(struct kunit *test, void *object)
{
	kunit_release_action(test, ib_object_destroy, object);
}

const struct poll_case poll_cases[] = {
	{ "direct", IB_POLL_DIRECT },
	{ "softirq", IB_POLL_SOFTIRQ },
	{ "workqueue", IB_POLL_WORKQUEUE },
};

struct socket *client_open(struct kunit *test, int protocol)
{
	struct client *client = kunit_kzalloc(test, sizeof(*client), GFP_KERNEL);
	struct socket *sock;
	int on = 1;

	KUNIT_ASSERT_NOT_NULL(test, client);
	KUNIT_ASSERT_EQ(test, sock_create_kern(&init_net, AF_NETLINK, SOCK_RAW, protocol, &sock),
			0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_action, sock), 0);
	sock->sk->sk_user_data = client;
	sock->ops->setsockopt(sock, SOL_NETLINK, NETLINK_EXT_ACK, KERNEL_SOCKPTR(&on), sizeof(on));
	return sock;
}

const struct nlmsghdr *client_next(struct kunit *test, struct socket *sock)
{
	struct client *client = sock->sk->sk_user_data;
	struct nlmsghdr *nlh;

	if (client->left <= 0) {
		struct kvec vec = { client->buffer, sizeof(client->buffer) };
		struct msghdr msg = {};

		client->left = kernel_recvmsg(sock, &msg, &vec, 1, vec.iov_len, MSG_DONTWAIT);
		if (client->left == -EAGAIN)
			return NULL;
		client->next = (struct nlmsghdr *)client->buffer;
	}
	nlh = client->next;
	KUNIT_ASSERT_TRUE(test, nlmsg_ok(nlh, client->left));
	client->next = nlmsg_next(nlh, &client->left);
	return nlh;
}

struct sk_buff *request_new(struct kunit *test, int type, int flags, const void *header, size_t len)
{
	struct sk_buff *request = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, request);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_skb_action, request), 0);
	nlmsg_put(request, 0, 0, type, 0, NLM_F_REQUEST | NLM_F_ACK | flags);
	if (header)
		skb_put_data(request, header, len);
	return request;
}

struct sk_buff *nldev_request(struct kunit *test, int command, int flags,
			      const struct ib_device *ibdev)
{
	struct sk_buff *request = request_new(test, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags,
					      NULL, 0);

	if (ibdev)
		nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, ibdev->index);
	return request;
}

void request_send(struct kunit *test, struct socket *sock, struct sk_buff *request)
{
	/* Given an address, netlink asks for the thread's privileges and not for a file's. */
	struct sockaddr_nl kernel = { .nl_family = AF_NETLINK };
	struct msghdr msg = { .msg_name = &kernel, .msg_namelen = sizeof(kernel) };
	struct kvec vec = { request->data, request->len };

	nlmsg_end(request, nlmsg_hdr(request));
	KUNIT_ASSERT_EQ(test, kernel_sendmsg(sock, &msg, &vec, 1, vec.iov_len), request->len);
}

struct answer ask_each(struct kunit *test, int protocol, struct sk_buff *request, reply_fn *each,
		       void *data)
{
	struct socket *sock = client_open(test, protocol);
	void *copy = kunit_kmalloc(test, RECEIVE_SIZE, GFP_KERNEL);
	struct answer answer = {};
	const struct nlmsghdr *nlh;

	KUNIT_ASSERT_NOT_NULL(test, copy);
	request_send(test, sock, request);
	while ((nlh = client_next(test, sock)) && nlh->nlmsg_type >= NLMSG_MIN_TYPE) {
		answer.count++;
		answer.reply = memcpy(copy, nlh, nlh->nlmsg_len);
		if (each)
			each(test, nlh, data);
	}
	KUNIT_ASSERT_NOT_NULL(test, nlh);
	answer.err = *(int *)nlmsg_data(nlh);
	answer.explained = nlh->nlmsg_flags & NLM_F_ACK_TLVS;
	kunit_release_action(test, release_action, sock);
	return answer;
}

const struct nlmsghdr *reply_to(struct kunit *test, struct sk_buff *request)
{
	struct answer answer = ask(test, request);

	KUNIT_ASSERT_EQ(test, answer.err, 0);
	KUNIT_ASSERT_EQ(test, answer.count, 1);
	return answer.reply;
}

void expect_refusal(struct kunit *test, struct sk_buff *request, int err)
{
	struct answer answer = ask(test, request);

	KUNIT_EXPECT_EQ(test, answer.err, err);
	KUNIT_EXPECT_TRUE(test, answer.explained);
}

s64 value_of(const struct nlattr *attr)
{
	if (!attr)
		return -1;
	return nla_len(attr) == sizeof(u8) ? nla_get_u8(attr) : nla_get_uint(attr);
}

s64 named_value(const struct nlattr *table, int name_type, const char *name, int value_type)
{
	const struct nlattr *entry;
	int left;

	if (!table)
		return -1;
	nla_for_each_nested(entry, table, left)
		if (!nla_strcmp(nla_find_nested(entry, name_type), name))
			return nested_value(entry, value_type);
	return -1;
}
