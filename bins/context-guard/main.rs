fn main() {
    handoff_shared::runner::context_guard();
}
