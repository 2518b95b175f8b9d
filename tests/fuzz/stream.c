/* A server's streamed reply. However its bytes are split, the reader must find the same. */
#include "serving/stream.h"
#include "harness.h"

static stream read_in_pieces(const bfw_host *h, const bfw_input *input, size_t piece)
{
    stream s = stream_start();
    for (size_t at = 0; at < input->head_length; at += piece) {
        size_t left = input->head_length - at;
        stream_feed(h, &s, input->head + at, left < piece ? left : piece, (double)at);
    }
    stream_end(h, &s, (double)input->head_length);
    stream_free(&s);
    return s;
}

static int32_t read_both_ways(const bfw_host *h, const bfw_input *input)
{
    stream whole = read_in_pieces(h, input, input->head_length);
    stream split = read_in_pieces(h, input, 1 + input->head_length % 13);
    const reply *a = &whole.reply, *b = &split.reply;
    if (!whole.fault != !split.fault || a->events != b->events || a->bytes != b->bytes ||
        a->output_tokens != b->output_tokens || a->prompt_tokens != b->prompt_tokens ||
        a->cached_tokens != b->cached_tokens)
        abort();
    if ((!split.fault && !b->finished) || b->last_s < b->first_s || b->opening_events > b->events)
        abort();
    return BFW_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_read(read_both_ways, "{}", data, size);
    return 0;
}
