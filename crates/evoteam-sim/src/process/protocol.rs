//! What is said to a child, and what its answers mean.

use std::sync::Arc;

use crate::{Content, Context, Heard, Order, Orders, Reading, Report, Simulation};
use evoteam_core::error::quoted;
use evoteam_core::trace::Shape;
use evoteam_core::{Error, Result};
use indexmap::IndexSet;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::Pool;
use super::child::Child;

/// An `f32` tells this many values of facts apart.
const MAX_VALUES: usize = 1 << 24;

/// The answer to `reset` and to `step`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = r#"an object such as {"agents": [...]}"#)]
struct ConversationState {
    agents: Vec<Option<Map<String, Value>>>,
    done: bool,
    shapes: Vec<Shape>,
}

/// The answer to `measure`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"metrics": {...}}"#)]
struct Measured {
    metrics: Map<String, Value>,
}

/// The use of one child. Unless it has failed, the child goes back to the pool afterwards.
pub(super) struct Conversation {
    pool: Arc<Pool>,
    context: Context,
    child: Option<Child>,
    state: ConversationState,
    /// The values that facts of the type `any` have had in this episode. Its place here stands for each.
    values: IndexSet<Value>,
}

impl Conversation {
    pub fn open(pool: &Arc<Pool>, context: &Context) -> Result<Self> {
        let (pool, context, child) = (pool.clone(), context.clone(), Some(pool.take()?));
        Ok(Self { pool, context, child, state: ConversationState::default(), values: IndexSet::new() })
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Value) -> Result<T> {
        let child = self.child.as_mut().expect("a simulation that has failed is not used again");
        let line = child.ask(request.to_string(), self.pool.timeout, &self.context.interrupt)?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}').trim();
        serde_json::from_str(line).map_err(|cause| {
            let hint = if line.starts_with('{') { "" } else { "; all other output belongs on standard error" };
            Error::Failure(format!("the simulator answered {} with {}: {cause}{hint}", request["type"], quoted(line)))
        })
    }

    fn delivery(&self, &Heard { sent, from, to, fact, value }: &Heard) -> Value {
        let layout = &self.context.layout;
        let name = &layout.facts.facts[fact].name;
        let value = match layout.columns[name].content {
            Content::Number | Content::Bool => json!(value.x),
            Content::Vector => json!([value.x, value.y]),
            Content::Any => self.values[value.x as usize].clone(),
        };
        json!({ "sender": from, "recipient": to, "fact": name, "value": value, "sent": sent })
    }
}

/// Yes or no is 1 or 0.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or(value.as_bool().map(f64::from))
}

fn vector(value: &Value) -> Option<[f32; 2]> {
    let [x, y] = value.as_array()?.as_slice() else { return None };
    Some([number(x)? as f32, number(y)? as f32])
}

fn reading(value: &Value) -> Option<Reading> {
    vector(value).map(Reading::Vector).or_else(|| number(value).map(Reading::from))
}

/// The field of each element of a set, or a mask.
fn list(value: &Value) -> Option<Reading> {
    let elements = value.as_array()?.iter();
    let numbers = elements.clone().map(|it| Some(number(it)? as f32)).collect::<Option<_>>().map(Reading::Numbers);
    numbers.or_else(|| elements.map(vector).collect::<Option<_>>().map(Reading::Vectors))
}

fn misfit(name: &str, value: &Value, wanted: &str) -> Error {
    Error::Failure(format!("{} is {}, which is not {wanted}", quoted(name), quoted(&value.to_string())))
}

impl Simulation for Conversation {
    fn reset(&mut self, seed: u32) -> Result<()> {
        self.values.clear();
        self.state = self.ask(&json!({ "type": "reset", "seed": seed, "draw": self.context.record }))?;
        Ok(())
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        report.expect_agents(self.state.agents.len())?;
        for (agent, fields) in std::mem::take(&mut self.state.agents).into_iter().enumerate() {
            let Some(fields) = fields else {
                report.set_absent(agent)?;
                continue;
            };
            for (name, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
                let (index, column) = report.layout().column(&name)?;
                let reading = match column.content {
                    _ if column.elements.is_some() => {
                        list(&value).ok_or_else(|| misfit(&name, &value, "a list of numbers, truths or pairs"))?
                    }
                    Content::Any if self.values.len() < MAX_VALUES => (self.values.insert_full(value).0 as f32).into(),
                    Content::Any => return Err(Error::Failure(format!("facts have had over {MAX_VALUES} values"))),
                    _ => reading(&value).ok_or_else(|| misfit(&name, &value, "a number or a list of two"))?,
                };
                report.set_column(agent, index, reading)?;
            }
        }
        Ok(())
    }

    fn step(&mut self, orders: &Orders) -> Result<bool> {
        let action = |order| match order {
            Order::Number(number) => json!(number),
            Order::Vector(vector) => json!(vector),
            Order::Truth(truth) => json!(truth),
            Order::Name(name) => json!(name),
            Order::Place(place) => json!(place),
        };
        let of = |agent| orders.of(agent).map(|all| all.map(|(name, order)| (name, action(order))).collect::<Value>());
        let actions: Value = (0..orders.layout().spec.agents).map(of).collect();
        let heard: Value = orders.heard().iter().map(|heard| self.delivery(heard)).collect();
        self.state = self.ask(&json!({ "type": "step", "step": orders.step(), "actions": actions, "heard": heard }))?;
        Ok(self.state.done)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        let Measured { metrics } = self.ask(&json!({ "type": "measure" }))?;
        let metric = |(name, value): (String, Value)| match number(&value) {
            Some(number) => Ok((name, number)),
            None => Err(misfit(&name, &value, "a number")),
        };
        metrics.into_iter().map(metric).collect()
    }

    fn shapes(&mut self) -> Result<Vec<Shape>> {
        Ok(std::mem::take(&mut self.state.shapes))
    }

    fn fail(&mut self, error: Error) -> Error {
        // After Ctrl-C the child is not at fault, so it is dropped, which gives it time to leave.
        let (child, Error::Failure(cause)) = (self.child.take(), &error) else { return error };
        let command = self.pool.command.join(" ");
        Error::Failure(match child.map(Child::last_words).unwrap_or_default() {
            words if words.is_empty() => format!("{cause}\n`{command}` wrote no error output"),
            words => format!("{cause}\nThe error output of `{command}` ends with:\n{words}"),
        })
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        self.pool.idle().extend(self.child.take());
    }
}
