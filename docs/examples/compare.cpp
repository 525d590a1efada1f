// Prints the five functions whose own cost changed most between two profiles.
//   c++ -std=c++11 compare.cpp $(pkg-config --cflags --libs libperfanalysis)
#include <perfanalysis/profile_compare.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

template <typename T> using owned = std::unique_ptr<T, void (*)(T *)>;

static void check(const pfa_ctx *ctx, pfa_status status)
{
	if (status != PFA_OK)
		throw std::runtime_error(pfa_ctx_error_message(ctx));
}

static owned<pfa_input> open_input(pfa_ctx *ctx, const char *path)
{
	pfa_input *input = nullptr;
	check(ctx, pfa_input_from_path(ctx, path, &input));
	return {input, pfa_input_free};
}

// A result outlives its context and inputs.
static owned<pfa_compare> compare(const char *before, const char *after)
{
	owned<pfa_ctx> ctx(pfa_ctx_new(), pfa_ctx_free);
	if (!ctx)
		throw std::bad_alloc();
	auto a = open_input(ctx.get(), before), b = open_input(ctx.get(), after);
	pfa_input *runs[] = {a.get(), b.get()};
	pfa_compare *result = nullptr;
	check(ctx.get(), pfa_compare_run(ctx.get(), &runs[0], 1, &runs[1], 1, nullptr, &result));
	return {result, pfa_compare_free};
}

int main(int argc, char **argv)
{
	try {
		if (argc != 3)
			throw std::invalid_argument("usage: compare BEFORE AFTER");
		auto result = compare(argv[1], argv[2]);
		for (size_t i = 0; i < 5 && i < pfa_compare_function_count(result.get()); i++) {
			const pfa_compare_function *row = pfa_compare_function_at(result.get(), i);
			std::printf("%+.0f %s\n", row->flat.difference, row->name);
		}
	} catch (const std::exception &error) {
		std::fprintf(stderr, "%s\n", error.what());
		return 2;
	}
}
