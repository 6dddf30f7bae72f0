use crate::{megovista, succeed};

#[test]
fn every_command_has_an_example_and_a_completion() {
    let help = succeed(megovista().arg("--help"));
    let completions = succeed(megovista().args(["completions", "bash"]));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    assert!(commands.contains(&"completions"), "{help}");
    for command in commands {
        assert!(succeed(megovista().args([command, "--help"])).contains("Example"), "{command} has no example");
        assert!(completions.contains(command), "{command} is not completed");
    }
}
