/* Everything that the HTML page's scripts show, as JSON. page.js reads it. */
#ifndef COMPARE_PAGE_DATA_H
#define COMPARE_PAGE_DATA_H

#include "common/json.h"
#include "compare/report.h"

/* With that many table rows and frames of the graph at most. */
json_t *page_data(const report *report, size_t most_rows, size_t most_frames);

#endif
