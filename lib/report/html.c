#include "report/html.h"

#include "text/escape.h"

static const char styles[] =
    "<style>\n"
    ":root{color-scheme:light "
    "dark;--page:#f5f6f8;--card:#fff;--ink:#1c2430;--quiet:#5d6878;--rule:#e2e6ec;--good:#2f9e63}\n"
    "@media screen and "
    "(prefers-color-scheme:dark){:root{--page:#12161c;--card:#1b212a;--ink:#e4e9f0;--quiet:#9aa6b6;"
    "--rule:#2d3643}}\n"
    "body{margin:0 auto;padding:24px "
    "16px;max-width:1100px;background:var(--page);color:var(--ink);font:15px/1.45 "
    "system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "h1{margin:0;font-size:26px}h2{margin:0;font-size:18px}p{margin:2px 0}a{color:inherit}\n"
    "section{margin-top:16px;padding:16px 20px;background:var(--card);border:1px solid "
    "var(--rule);border-radius:8px;break-inside:avoid}\n"
    ".quiet,th{color:var(--quiet)}.small,.node,.key{font-size:13px}.node{margin:6px 0 1px 5.85%}\n"
    "table{width:100%;margin-top:10px;border-collapse:collapse;font-size:14px;font-variant-numeric:"
    "tabular-nums}\n"
    "th,td{padding:5px 12px 5px "
    "0;text-align:left;vertical-align:top;overflow-wrap:break-word}th{font-weight:400}td{border-"
    "top:1px solid var(--rule)}\n"
    ".list{overflow-x:auto}.nowrap{white-space:nowrap}\n"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(420px,100%),1fr));gap:"
    "14px 20px;margin-top:12px}\n"
    "figure{margin:0}svg{display:block;width:100%}figcaption{margin-bottom:4px}\n"
    "text{font-size:11px;fill:var(--quiet)}.mid{text-anchor:middle}.end{text-anchor:end}.tag{fill:#"
    "fff;font-weight:700}\n"
    "path{fill:none;stroke:var(--ink);stroke-linejoin:round}.grid{stroke:var(--rule)}.line{stroke-"
    "width:1.3}\n"
    ".spread{stroke-width:1.5;opacity:.18}.dots{stroke-width:4;stroke-linecap:round}\n"
    ".curve{fill:var(--quiet);fill-opacity:.2;stroke:var(--quiet)}.limit{stroke:var(--quiet);"
    "stroke-dasharray:4 4}\n"
    "rect{fill:var(--c)}.band{--c:var(--good);opacity:.28}.shade{opacity:.18}.other{--c:var(--"
    "quiet);opacity:.12}\n"
    "i{display:inline-block;width:.75em;height:.75em;margin-right:.4em;border-radius:2px;"
    "background:var(--c);print-color-adjust:exact}\n"
    ".key{margin-top:8px}.key .other{opacity:.25}.key "
    "span{display:inline-block;margin-right:16px}\n"
    ".v0{--c:#d9482b}.v1{--c:#3b74d1}.v2{--c:#9750c4}.v3{--c:#b87a00}.v4{--c:#c93f86}.v5{--c:#"
    "128a9c}\n"
    ".story td{border:0;overflow-wrap:anywhere;padding:2px 14px 2px 0}.story "
    "td:first-child{width:1%;color:var(--quiet)}\n"
    ".next{margin-top:8px}.lane{fill:var(--ink);font-size:12px}.job{--c:var(--quiet);opacity:.35}\n"
    "ul{margin:8px 0 0;padding-left:20px}.wide{overflow-x:auto}.wide svg{min-width:720px}\n"
    ".lists{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(420px,100%),1fr));gap:0 "
    "16px}\n"
    "h1.sentence{font-size:21px;line-height:1.3}.hosts{width:11em;min-width:7em;overflow-wrap:"
    "anywhere}.gist{min-width:12em;overflow-wrap:anywhere}\n"
    ".peer path{stroke:var(--quiet);stroke-opacity:.6}.odd path{stroke:#d9482b}.odd "
    ".line{stroke-width:2}\n"
    ".asked path{stroke:var(--good);stroke-dasharray:5 4}.asked .dots{display:none}\n"
    "@media (max-width:600px){section{padding:12px}"
    ".story .nowrap{white-space:normal;min-width:6.5em}}\n"
    "@media "
    "print{.hosts{width:auto}.gist{width:34%}.list .nowrap{white-space:normal}"
    "body{padding:0;background:none}section{border-color:#bbb}section.long{break-inside:auto}"
    "tr{break-inside:avoid}.list,.wide{overflow:visible}.wide svg{min-width:0}.list "
    "table{font-size:11px}"
    ".whole::details-content{content-visibility:visible}}\n"
    "</style>\n";

void add_html_head(struct buf *to, const char *script_hash)
{
    buf_add_text(to, "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                     "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                     "style-src 'unsafe-inline'");
    if (script_hash)
        buf_add_format(to, "; script-src 'sha256-%s'", script_hash);
    buf_add_text(to, "\">\n<meta name=viewport content=\"width=device-width, initial-scale=1\">\n");
    buf_add_text(to, styles);
}

void add_html_text(struct buf *to, const char *text)
{
    struct buf utf8 = {0}, printable = {0};
    add_as_utf8(&utf8, text, strlen(text));
    add_printable_text(&printable, buf_text(&utf8));
    for (const char *at = buf_text(&printable); *at; at++) {
        if (strchr("<>&\"'", *at))
            buf_add_format(to, "&#%d;", *at);
        else
            buf_add_char(to, *at);
    }
    buf_free(&utf8);
    buf_free(&printable);
}

void add_element(struct buf *to, const char *open, const char *text, const char *close)
{
    if (!text)
        return;
    buf_add_text(to, open);
    add_html_text(to, text);
    buf_add_text(to, close);
}
