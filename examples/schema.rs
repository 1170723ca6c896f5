//! Prints the JSON Schema of the scene document.

fn main() {
    println!("{:#}", schemars::schema_for!(orbweft::scene::Scene).as_value());
}
