/* Loads the templates, and serves the style sheet, the script and the icon, all from pages/. */
#include "site/site_parts.h"

extern const char frame_html[], error_html[], fault_html[], faults_html[], sign_in_html[],
    statistics_html[], style_css[], search_js[], icon_svg[];

void pages_load(Template *pages[PAGES]) {
    const char *const bodies[PAGES] = {[PAGE_ERROR] = error_html,
                                       [PAGE_FAULT] = fault_html,
                                       [PAGE_FAULTS] = faults_html,
                                       [PAGE_SIGN_IN] = sign_in_html,
                                       [PAGE_STATISTICS] = statistics_html};
    for (int page = 0; page < PAGES; page++)
        pages[page] = template_new(frame_html, bodies[page]);
}

static void send_asset(RequestContext *context, const char *type, const char *text) {
    reply_text(context->request, HTTP_OK, type, g_string_new(text));
    reply_header(context->request, "Cache-Control", "max-age=600");
}

void asset_style(RequestContext *context) {
    send_asset(context, "text/css; charset=utf-8", style_css);
}

void asset_script(RequestContext *context) {
    send_asset(context, "text/javascript; charset=utf-8", search_js);
}

void asset_icon(RequestContext *context) {
    send_asset(context, "image/svg+xml", icon_svg);
}
