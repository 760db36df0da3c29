use rstest::rstest;
use serde_json::json;

use crate::world::{World, column, context, has, lacks};

const FILE: &str = ".tasks/NEXT_SESSION.md";
const RUSSIAN: &str = "---\n_last_updated_: 2020-05-04\nsession_id: abc\n---\n# Next session handoff\n\n## Recent commits\n- 4c1d07b x\n\n\
    ## Open треки\n| Трек | Готовность | Entry-point |\n|---|---|---|\n| Лексер | 50% | дописать строки |\n\n\
    ## Спроси user'а\n- Табы можно?\n\n## Не делать (preemptive guards)\n(нет на этом раунде)\n\n## Memory updates за сессию\n- зебра\n";

fn headings(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.starts_with("## ")).collect()
}

#[rstest]
#[case::clean(RUSSIAN.into())]
#[case::windows(format!("\u{feff}{}", RUSSIAN.replace('\n', "\r\n")))]
#[case::title_on_top(format!("# Mine\n\n{}", RUSSIAN.replace("# Next session handoff", "").replace("2020-05-04", "4 May 2020")))]
fn a_russian_file_is_read_and_stays_russian(#[case] text: String) {
    let world = World::new();
    world.write(FILE, &text);
    let reply = world.start("s1");
    has(
        context(&reply),
        &["Лексер: дописать строки", "Табы можно?", "stale", "continue it or replace it"],
    );
    lacks(context(&reply), &["нет на этом"]);

    world.quick_save("", "New");
    let saved = world.read(FILE);
    assert_eq!((headings(&saved), saved.contains('\r')), (headings(RUSSIAN), text.contains('\r')));
    has(&saved, &["| Трек | Готовность | Entry-point |", "(нет на этом раунде)", "Табы можно?"]);
    has(&world.sh("handoff chain --grep зебра"), &["NEXT_SESSION.md~1"]);
}

#[test]
fn the_opt_in_line_starts_a_next_file_with_five_sections() {
    let world = World::new();
    world.write("CLAUDE.md", "session handoff: read on start, write on end\n");
    world.quick_save("", "First");
    assert_eq!(headings(&world.read(FILE)).len(), 5);
    world
        .run("handoff save --title T --next N --track other")
        .fails(1, &["only the track `default`"]);
}

#[test]
fn its_history_is_gits_in_a_clone_that_has_no_copies() {
    let world = World::new();
    for title in ["One", "Two", "Three"] {
        world.quick_save("--store next", title);
        world.sh("git add -A; git commit -qm note");
    }
    world.sh("git clone -q . ../second");
    assert_eq!(
        column(&world.json("handoff chain -C ../second"), "title"),
        json!(["Three", "Two", "One"])
    );
}

#[test]
fn outside_git_a_replaced_version_is_still_kept() {
    let world = World::bare();
    world.write(FILE, RUSSIAN);
    world.quick_save("", "New");
    assert_eq!(world.sh("cat .handoffs/history/*.md"), RUSSIAN);
}

#[test]
fn an_active_task_is_asked_about_and_prevents_nothing() {
    let world = World::new();
    world.write(".tasks/STATUS.md", "Legend: 🔴 active, 🟢 done\n");
    lacks(&world.sh("handoff draft --store next"), &["mid-task"]);
    world.write(".tasks/STATUS.md", "- 🔴 lexer\n");
    has(&world.sh("handoff draft --store next"), &["left mid-task:", "where_stopped:", "🔴 lexer"]);
    world.quick_save("--store next", "Anyway");
}
