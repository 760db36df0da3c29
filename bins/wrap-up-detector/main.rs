fn main() {
    handoff_shared::runner::wrap_up_detector();
}
