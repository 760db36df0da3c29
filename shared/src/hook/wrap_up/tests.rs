use rstest::rstest;

use super::*;

#[rstest]
fn these_end_the_session(
    #[values(
        "OK, we’re done for now.",
        "END SESSION",
        "Fixed it. Let's wrap-up session, thanks!",
        "were done for now. Thank you!",
        "Ладно, всё, закругляемся",
        "сворачиваемся)",
        "Завершаем сессию…",
        "good night",
        "let's wrap up the session",
        "end the session",
        "I'm done for today",
        "Let's call it a day!",
        "that's all for today",
        "done for the day",
        "ok, I need to end our session",
        "push it, and then let's call it a day, thanks!",
        "let's pick this up tomorrow",
        "I'm done for today. Commit what you have and update the changelog.",
        "Fix the `lex` test and push. I think we'll stop here for tonight",
        "commit this and end the session",
        "we can continue tomorrow - just push the branch",
        "done for the day merging now",
        "let's pick this up on Monday",
        "great work let's call it a day",
        "I'm off for the weekend",
        "I have to go, save where we are",
        "Last things:\n- fix it\n- push\nI'm done for today",
        "fix the docs before committing, gtg",
        "looks right\r\n\r\nI'm off to bed",
        "закоммить, и на сегодня всё"
    )]
    prompt: &str,
) {
    assert_eq!(intent(prompt, &["Good night!".into()]), Some(Intent::WrapUp));
}

#[rstest]
fn these_do_not(
    #[values(
        "pause",
        "приостанови",
        "отбой",
        "разбегаемся",
        "закрываем эту таску",
        "сейчас завершу одну задачу и тогда поговорим",
        "Add a test for the phrase \"wrap up session\"",
        "don't end session",
        "не закругляемся",
        "'end session'",
        "> end session",
        "end session on logout",
        "/help end session",
        "Label the button:\nend session",
        "Do not\nend session",
        "end_session",
        "the menu has:\n- start session\n- end session",
        "```\nend session\n```",
        "end the session when the cookie expires",
        "clear the cookie and end the session",
        "we're not done for today",
        "he wrote 'I'm done for today, sorry' in the ticket",
        "the banner says: done for today",
        "leave it for now",
        "Summarise this message:\nPR is up. Done for today.",
        ""
    )]
    prompt: &str,
) {
    assert_eq!(intent(prompt, &[]), None);
}

#[rstest]
fn likely_words_leave_it_to_the_agent(
    #[values(
        "закругляемся с этой таской",
        "ok we're done for now with this task",
        "Late, will review tomorrow",
        "I'm tired and need to call it a day",
        "I need to end our session what is left",
        "I'd like to close for the day",
        "it's late, so write down enough to restart in the morning",
        "when the tests pass, let's call it a day",
        "the cron job continues tomorrow",
        "The importer stopped. Done for today. Why does it print that?",
        "wrap up",
        "OK, let's wrap it up.",
        "are we done for today?",
        "let's stop here",
        "skip that test, we'll pick this up tomorrow. Now do the parser",
        "shall we call it a day?",
        "tidy up, then end the session"
    )]
    prompt: &str,
) {
    assert_eq!(intent(prompt, &[]), Some(Intent::Maybe));
}

#[rstest]
#[case("I'm done for today, but look at this:\n", "", Some(Intent::WrapUp))]
#[case("", "Fix that, then let's call it a day", Some(Intent::WrapUp))]
#[case("Why does it print this?\n", "", None)]
fn only_the_ends_of_a_huge_prompt_are_the_users(
    #[case] before: &str,
    #[case] after: &str,
    #[case] expected: Option<Intent>,
) {
    let log = "a line of a log\n".repeat(500);
    assert_eq!(intent(&format!("{before}{log}done for today\n{log}{after}"), &[]), expected);
}
