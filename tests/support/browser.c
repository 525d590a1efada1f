#include "support/testing.h"

#include <unistd.h>

const char *render_page(const char *path)
{
	need_program("chromium");
	/* Chromium will not start as root with its sandbox. No name resolves, so nothing is
	 * fetched. */
	run_result result = run(
		"timeout 100 chromium --headless --disable-gpu --disable-quic --no-first-run "
		"--disable-background-networking --disable-component-update --disable-sync "
		"--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 "
		"--virtual-time-budget=5000 %s --user-data-dir=%s --dump-dom file://\"$(realpath "
		"%s)\"",
		geteuid() == 0 ? "--no-sandbox" : "", quoted(scratch("chromium")), quoted(path));
	assert_exit(result, 0);
	return result.out;
}
