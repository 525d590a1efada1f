#include "base/decoder.h"

#include "base/utf8.h"

enum {
	ESC = 0x1b,
	BEL = 0x07,
	REPLACEMENT = 0xfffd,
	LONGEST_MARK = 4
};

/* Colours are control sequences (ESC [), links and titles are strings (ESC ]). */
enum {
	IN_TEXT,
	AFTER_ESC,
	IN_CONTROL_SEQUENCE,
	IN_STRING,
	IN_CHARSET
};

static pfai_encoding detect_encoding(pfai_span *head)
{
	const char *bytes = head->data;
	if (head->size >= 4 &&
	    (memcmp(bytes, "\xff\xfe\0\0", 4) == 0 || memcmp(bytes, "\0\0\xfe\xff", 4) == 0))
		return PFAI_UTF32;
	if (pfai_take(head, "\xff\xfe"))
		return PFAI_UTF16_LE;
	if (pfai_take(head, "\xfe\xff"))
		return PFAI_UTF16_BE;
	if (pfai_take(head, "\xef\xbb\xbf") || head->size < 2 || !bytes[0] == !bytes[1])
		return PFAI_UTF8;
	return bytes[0] ? PFAI_UTF16_LE : PFAI_UTF16_BE;
}

static char *put_utf16_unit(pfai_decoder *decoder, uint32_t unit, char *out)
{
	bool is_high = (unit & 0xfc00) == 0xd800, is_low = (unit & 0xfc00) == 0xdc00;
	uint32_t high = decoder->high_surrogate;
	decoder->high_surrogate = is_high ? unit : 0;
	if (high && is_low)
		return out +
		       pfai_utf8_encode(0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)), out);
	if (high)
		out += pfai_utf8_encode(REPLACEMENT, out);
	return is_high ? out : out + pfai_utf8_encode(is_low ? REPLACEMENT : unit, out);
}

/* Converts the whole units at the start of `bytes`, and holds an odd byte for the next call. */
static pfai_span from_utf16(pfai_decoder *decoder, pfai_span bytes, bool last)
{
	pfai_buf *utf8 = &decoder->utf8;
	pfai_buf_clear(utf8);
	if (!pfai_buf_reserve(utf8, bytes.size / 2 * 3 + 6))
		return pfai_buf_span(utf8);
	const uint8_t *in = (const uint8_t *)bytes.data;
	size_t low_at = decoder->encoding == PFAI_UTF16_BE;
	char *out = utf8->data;
	for (size_t at = 0; at + 1 < bytes.size; at += 2) {
		uint32_t unit = (uint32_t)in[at + !low_at] << 8 | in[at + low_at];
		if (unit < 0x80 && !decoder->high_surrogate)
			*out++ = (char)unit;
		else
			out = put_utf16_unit(decoder, unit, out);
	}
	bool odd = bytes.size % 2;
	if (last && (odd || decoder->high_surrogate))
		out += pfai_utf8_encode(REPLACEMENT, out);
	utf8->size = (size_t)(out - utf8->data);
	uint8_t odd_byte = odd ? in[bytes.size - 1] : 0;
	pfai_buf_clear(&decoder->held);
	if (odd)
		pfai_buf_add(&decoder->held, &odd_byte, 1);
	return pfai_buf_span(utf8);
}

/* Whether the byte belongs to the escape under way. One that cannot ends it, and stays text. */
static bool continue_escape(int *state, uint8_t byte)
{
	int before = *state;
	*state = IN_TEXT;
	if (before == IN_CONTROL_SEQUENCE || before == IN_CHARSET) {
		if (before == IN_CONTROL_SEQUENCE && byte >= 0x20 && byte < 0x40)
			*state = before;
		return byte >= 0x20 && byte < 0x7f;
	}
	if (before == IN_STRING) {
		*state = byte >= 0x20 ? IN_STRING : IN_TEXT;
		return byte >= 0x20 || byte == BEL;
	}
	if (byte == '[' || byte == ']' || byte == '(')
		*state = byte == '[' ? IN_CONTROL_SEQUENCE : byte == ']' ? IN_STRING : IN_CHARSET;
	return *state != IN_TEXT || byte == '\\';
}

static const char *find_or_end(const char *at, const char *end, char byte)
{
	const char *found = memchr(at, byte, (size_t)(end - at));
	return found ? found : end;
}

/* Passes over what is left of an escape or a CRLF that has begun. */
static const char *skip_pending(pfai_decoder *decoder, const char *at, const char *end)
{
	while (at < end && decoder->escape_state != IN_TEXT &&
	       continue_escape(&decoder->escape_state, (uint8_t)*at))
		at++;
	if (at == end || !decoder->after_cr || *at == ESC || *at == '\r')
		return at;
	decoder->after_cr = false;
	return at + (*at == '\n');
}

/* A run of CRs, as a terminal or a second conversion leaves before LF, ends one line. */
static pfai_span without_controls(pfai_decoder *decoder, pfai_span text)
{
	const char *end = pfai_span_end(text), *at = skip_pending(decoder, text.data, end);
	const char *esc = find_or_end(at, end, ESC), *cr = find_or_end(at, end, '\r');
	if (esc == end && cr == end)
		return pfai_span_between(at, end);
	pfai_buf *plain = &decoder->plain;
	pfai_buf_clear(plain);
	if (!pfai_buf_reserve(plain, text.size))
		return pfai_buf_span(plain);
	char *out = plain->data;
	while (at < end) {
		esc = esc < at ? find_or_end(at, end, ESC) : esc;
		cr = cr < at ? find_or_end(at, end, '\r') : cr;
		const char *stop = esc < cr ? esc : cr;
		out = mempcpy(out, at, (size_t)(stop - at));
		if (stop == end)
			break;
		if (stop == cr && !decoder->after_cr)
			*out++ = '\n';
		decoder->after_cr |= stop == cr;
		decoder->escape_state = stop == esc ? AFTER_ESC : IN_TEXT;
		at = skip_pending(decoder, stop + 1, end);
	}
	plain->size = (size_t)(out - plain->data);
	return pfai_buf_span(plain);
}

pfa_status pfai_decode(pfa_ctx *ctx, pfai_decoder *decoder, const char *name, pfai_span bytes,
		       bool last, pfai_span *out)
{
	*out = (pfai_span){"", 0};
	bool undecided = decoder->encoding == PFAI_ENCODING_UNKNOWN;
	if (decoder->held.size || (undecided && bytes.size < LONGEST_MARK)) {
		pfai_buf_add(&decoder->held, bytes.data, bytes.size);
		PFAI_TRY(pfai_buf_status(ctx, &decoder->held));
		bytes = pfai_buf_span(&decoder->held);
	}
	if (undecided && bytes.size < LONGEST_MARK && !last)
		return PFA_OK;
	if (undecided)
		decoder->encoding = detect_encoding(&bytes);
	if (decoder->encoding == PFAI_UTF32)
		return pfai_fail(
			ctx, PFA_ERR_UNSUPPORTED,
			"%s: this is UTF-32 text; pipe it through `iconv -f UTF-32 -t UTF-8`",
			name);
	if (decoder->encoding == PFAI_UTF8)
		decoder->held.size = 0;
	else
		bytes = from_utf16(decoder, bytes, last);
	if (bytes.size)
		*out = without_controls(decoder, bytes);
	if (decoder->held.failed || decoder->utf8.failed || decoder->plain.failed)
		return pfai_nomem(ctx);
	return PFA_OK;
}

void pfai_decoder_release(pfai_decoder *decoder)
{
	pfai_buf_release(&decoder->held);
	pfai_buf_release(&decoder->utf8);
	pfai_buf_release(&decoder->plain);
}

pfa_status pfai_decode_all(pfa_ctx *ctx, const char *name, pfai_span bytes, pfai_buf *out)
{
	pfai_decoder decoder = {0};
	pfai_span text;
	pfa_status status = pfai_decode(ctx, &decoder, name, bytes, true, &text);
	if (status == PFA_OK)
		pfai_buf_add(out, text.data, text.size);
	pfai_decoder_release(&decoder);
	return status ? status : pfai_buf_status(ctx, out);
}
