fn main() {
    handoff_shared::runner::stop_offer();
}
