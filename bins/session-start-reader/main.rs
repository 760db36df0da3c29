fn main() {
    handoff_shared::launch_session_start_reader();
}
