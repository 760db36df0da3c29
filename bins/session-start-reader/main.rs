fn main() {
    handoff_shared::runner::session_start_reader();
}
