fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../schemas/document.proto");
    let descriptors = protox::compile(["document.proto"], ["../../schemas"])?;
    Ok(prost_build::compile_fds(descriptors)?)
}
