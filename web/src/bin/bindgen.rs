//! `bindgen MODULE FOLDER` writes the JavaScript that loads a module. It is built here, from `Cargo.lock`, because it
//! must be of the same version as `wasm-bindgen`.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("give MODULE and FOLDER".into());
    };
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(folder)?)
}
