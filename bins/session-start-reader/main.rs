fn main() {
    handoff_shared::runner::launch_session_start_reader();
}
