//! What the user answered to each host's tool for asking them. A question that was dismissed has
//! no answer.

use serde_json::Value;

use super::payload::Payload;

#[derive(Debug, PartialEq, Eq)]
pub struct Answered {
    pub question: String,
    pub answer: String,
}

/// `answers` has each question's text as a key.
pub(super) fn of_claude(payload: &Payload) -> Vec<Answered> {
    let response = payload.response();
    let answers = response["answers"].as_object().into_iter().flatten();
    answers.filter_map(|(question, answer)| answered(question, answer)).collect()
}

/// The response is JSON in a string, with a list of answers under each question's id.
pub(super) fn of_codex(payload: &Payload) -> Vec<Answered> {
    let response = json_in(&payload.response());
    each_question(payload, |_, question| {
        Some(response["answers"][question["id"].as_str()?]["answers"].clone())
    })
}

/// The response is JSON in a string, with an answer under each question's number.
pub(super) fn of_gemini(payload: &Payload) -> Vec<Answered> {
    let response = json_in(&payload.response()["llmContent"]);
    each_question(payload, |number, _| Some(response["answers"][number.to_string()].clone()))
}

/// Each answer begins a line with its question's header, in bold.
pub(super) fn of_qwen(payload: &Payload) -> Vec<Answered> {
    let response = payload.response();
    each_question(payload, |_, question| {
        let label = format!("\n**{}**: ", question["header"].as_str()?);
        let (_, rest) = response["llmContent"].as_str()?.split_once(&label)?;
        Some(rest.split("\n**").next()?.into())
    })
}

/// It asks with one form, and reports the whole of it as text.
pub(super) fn of_copilot(payload: &Payload) -> Vec<Answered> {
    let input = payload.whole_input();
    let response = payload.response();
    let question = input["message"].as_str().or(input["question"].as_str());
    let answer = response["text_result_for_llm"].as_str().and_then(|text| {
        text.strip_prefix("User responded:").or(text.strip_prefix("User selected:"))
    });
    Vec::from_iter(question.zip(answer).and_then(|(it, answer)| answered(it, &answer.into())))
}

/// Null if it is prose, as it is when the user declines.
fn json_in(text: &Value) -> Value {
    text.as_str().and_then(|text| text.parse().ok()).unwrap_or(Value::Null)
}

fn each_question(
    payload: &Payload,
    answer_to: impl Fn(usize, &Value) -> Option<Value>,
) -> Vec<Answered> {
    let input = payload.whole_input();
    let questions = input["questions"].as_array().into_iter().flatten().enumerate();
    // Codex can ask for a secret, which it does not show as it is typed.
    let open = questions.filter(|(_, question)| question["isSecret"] != true);
    open.filter_map(|(number, it)| answered(it["question"].as_str()?, &answer_to(number, it)?))
        .collect()
}

/// `answer` is text, or a list of choices.
fn answered(question: &str, answer: &Value) -> Option<Answered> {
    let choices = answer.as_array().map_or(std::slice::from_ref(answer), Vec::as_slice);
    let answer = choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ");
    let answer = answer.trim();
    (!answer.is_empty()).then(|| Answered { question: question.into(), answer: answer.into() })
}
