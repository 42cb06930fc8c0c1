//! The `tepui` command.

mod analyze;
mod bench;
mod input;
mod opt;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Structurizes, simplifies and analyzes SPIR-V shaders and kernels.
///
/// An input is SPIR-V of either byte order, or text IR. The exit status is 0 when done, 1 for bad input or
/// too little memory, and 2 for wrong usage.
#[derive(Parser)]
#[command(name = "tepui", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: input::Options,
}

#[derive(Subcommand)]
enum Command {
    Opt(opt::Opt),
    Analyze(analyze::Analyze),
    Run(run::Run),
    Bench(bench::Bench),
}

fn main() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    let done = match command {
        Command::Opt(opt) => opt.run(&options),
        Command::Analyze(analyze) => analyze.run(&options),
        Command::Run(run) => run.run(&options),
        Command::Bench(bench) => bench.run(&options),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads the output, such as `head`, has seen enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("tepui: {error:#}");
            ExitCode::FAILURE
        }
    }
}
