//! Reads back from a run's page what only its simulator could make again.

use evoteam_core::{Design, Source, Spec};
use serde_json::Value;

use super::{FILE, player_data};
use crate::Outcome;

/// The only tags in an explanation, without their brackets. A folder may be someone else's, so no other is copied.
const TAGS: [&str; 17] = [
    r#"p class="lead""#,
    r#"p class="note""#,
    r#"div class="scroll""#,
    "h3",
    "table",
    "tr",
    "th",
    "td",
    "code",
    "/p",
    "/div",
    "/h3",
    "/table",
    "/tr",
    "/th",
    "/td",
    "/code",
];

/// The parts of a page that come from episodes.
#[derive(Default)]
pub struct Earlier {
    /// The player's data, safe inside a `<script>`.
    pub player_data: Option<String>,
    /// The HTML of the explanation.
    pub explanation: Option<String>,
}

impl Earlier {
    /// Reads the replay and the explanation from the page in an outcome's folder, if that page shows the outcome's best
    /// design.
    pub fn read(outcome: &Outcome, spec: &Spec) -> Option<Self> {
        let source = Source::read(&outcome.folder.as_ref()?.join(FILE)).ok()?;
        let page = source.text();
        let shown = unescape(between(page, "<summary>The design's file</summary><pre>", "</pre>")?);
        let is_same = match shown.strip_suffix("...") {
            Some(start) => outcome.best.text.starts_with(start),
            None => Design::parse(&Source::new(FILE, &shown), spec).is_ok_and(|design| design == outcome.best.design),
        };
        // Stored pages fix the id of this element.
        let data = between(page, r#"<script type="application/json" id="film">"#, "</script>");
        let explanation = between(page, "<h2>Does this design need its messages?</h2>", "</section>").map(str::trim);
        is_same.then(|| Self {
            player_data: data
                .and_then(|data| serde_json::from_str::<Value>(data).ok())
                .map(|data| player_data::for_script(&data)),
            explanation: explanation.filter(|html| is_explanation(html)).map(str::to_owned),
        })
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// Undoes the escapes of the page's template.
fn unescape(html: &str) -> String {
    let signs = ['<', '>', '"', '\'', '&'].into_iter();
    signs.fold(html.to_owned(), |text, sign| text.replace(&format!("&#{};", sign as u32), &sign.to_string()))
}

fn is_explanation(html: &str) -> bool {
    let is_known = |rest: &str| rest.split_once('>').is_some_and(|(tag, _)| TAGS.contains(&tag));
    html.starts_with(r#"<p class="lead">"#) && html.split('<').skip(1).all(is_known)
}
