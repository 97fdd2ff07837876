// SPDX-License-Identifier: GPL-2.0
/* Receive side scaling: the hash that spreads flows over queues. */
#include <netinet/in.h>
#include <string.h>

#include "../base/ifc.h"
#include "../fw/command.h"
#include "packet.h"
#include "rss.h"

#define SELECT(field) BIT(MLX5_RX_HASH_FIELD_SELECT_SELECTED_FIELDS_##field)
#define ALL_FIELDS (2 * SELECT(IPSEC_SPI) - 1)
#define PORT_SIZE 2
#define SPI_SIZE 4
#define AH_SPI 4

enum {
	TYPE_IPV4 = 1 << 2,
	TYPE_IPV6 = 2 << 2,
	TYPE_TCP = 1 << 6,
	TYPE_UDP = 2 << 6,
	TYPE_IPSEC = 3 << 6,
};

/* The key covers two IPv6 addresses and four more bytes. */
struct input {
	u8 bytes[RSS_KEY_SIZE - sizeof(u32)];
	size_t len;
};

int rss_from_context(struct command *cmd, struct rss *rss, const u8 *tir_context)
{
	const u8 *select = AT(tirc, tir_context, rx_hash_field_selector_outer);
	u64 fields = GET(rx_hash_field_select, select, selected_fields);
	u8 function = GET(tirc, tir_context, rx_hash_fn);

	if (function > MLX5_RX_HASH_FN_TOEPLITZ || fields & ~ALL_FIELDS)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x62f451,
			      "the hash function or a field is unknown");
	if (GET(tirc, tir_context, rx_hash_field_selector_inner.selected_fields))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xceb2d4, "tunnels are not implemented");

	rss->function = function;
	rss->fields = fields;
	rss->ip_version = GET(rx_hash_field_select, select, l3_prot_type) ? 6 : 4;
	rss->protocol = GET(rx_hash_field_select, select, l4_prot_type) ? IPPROTO_UDP : IPPROTO_TCP;
	rss->symmetric = GET(tirc, tir_context, rx_hash_symmetric);
	memcpy(rss->key, AT(tirc, tir_context, rx_hash_toeplitz_key), RSS_KEY_SIZE);
	return 0;
}

/*
 * Add a source, a destination or both; they lie side by side at @pair. The
 * symmetric form is their OR and their XOR, which do not change when they swap.
 */
static bool add_pair(struct input *input, const struct rss *rss, const u8 *pair, size_t size,
		     u8 source_field)
{
	bool source = rss->fields & source_field, destination = rss->fields & source_field << 1;
	bool symmetric = rss->symmetric && source && destination;

	for (size_t i = 0; source && i < size; i++)
		input->bytes[input->len++] = symmetric ? pair[i] | pair[size + i] : pair[i];
	for (size_t i = 0; destination && i < size; i++)
		input->bytes[input->len++] = symmetric ? pair[i] ^ pair[size + i] : pair[size + i];
	return source || destination;
}

static bool add_spi(struct input *input, const struct packet *packet)
{
	size_t at = packet->transport + (packet->protocol == IPPROTO_AH ? AH_SPI : 0);

	if ((packet->protocol != IPPROTO_AH && packet->protocol != IPPROTO_ESP) ||
	    !packet->transport || at + SPI_SIZE > packet->len)
		return false;
	memcpy(input->bytes + input->len, packet->frame + at, SPI_SIZE);
	input->len += SPI_SIZE;
	return true;
}

/* Each set bit of the input adds the 32 bits of the key that start at its position. */
static u32 toeplitz(const u8 *key, const struct input *input)
{
	u32 hash = 0;

	for (size_t i = 0; i < input->len; i++) {
		u64 window = load_be(key + i, sizeof(u32) + 1);

		for (int bit = 0; bit < 8; bit++)
			if (input->bytes[i] & BIT(bit))
				hash ^= window >> (bit + 1);
	}
	return hash;
}

/* The XOR of all bytes, with its bits in reverse order. */
static u32 inverted_xor8(const struct input *input)
{
	u8 folded = 0;
	u32 hash = 0;

	for (size_t i = 0; i < input->len; i++)
		folded ^= input->bytes[i];
	for (int bit = 0; bit < 8; bit++)
		hash = hash << 1 | (folded >> bit & 1);
	return hash;
}

struct hash rss_hash(const struct rss *rss, const struct packet *packet)
{
	struct input input = {};
	struct hash hash = {};

	if (rss->function == MLX5_RX_HASH_FN_NONE || packet->ip_version != rss->ip_version)
		return hash;

	if (add_pair(&input, rss, packet->frame + packet->addresses, packet->address_size,
		     SELECT(SRC_IP)))
		hash.type = packet->ip_version == 4 ? TYPE_IPV4 : TYPE_IPV6;
	if (packet->payload && packet->protocol == rss->protocol &&
	    add_pair(&input, rss, packet->frame + packet->transport, PORT_SIZE, SELECT(L4_SPORT)))
		hash.type |= packet->protocol == IPPROTO_TCP ? TYPE_TCP : TYPE_UDP;
	else if (rss->fields & SELECT(IPSEC_SPI) && add_spi(&input, packet))
		hash.type |= TYPE_IPSEC;

	hash.value = rss->function == MLX5_RX_HASH_FN_TOEPLITZ ? toeplitz(rss->key, &input) :
								 inverted_xor8(&input);
	return hash;
}
