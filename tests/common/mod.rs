//! A compute shader as text IR, around the lines that a test is about.

/// `main` starts with `%lane`, `%word` (the invocation's input) and `%out` (which points to its output).
pub fn shader(size: &str, declarations: &str, body: &str) -> String {
    format!(
        "tir 1
        spirv 1.3
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute @main \"main\"
        OpExecutionMode @main LocalSize {size}
        @glsl = OpExtInstImport \"GLSL.std.450\"
        @index: u32*Input = OpVariable Input !BuiltIn LocalInvocationIndex
        @Words = OpTypeRuntimeArray u32 !ArrayStride 4
        @Block = OpTypeStruct @Words !member 0 Offset 0 !Block
        @input: @Block*StorageBuffer = OpVariable StorageBuffer !DescriptorSet 0 !Binding 0
        @output: @Block*StorageBuffer = OpVariable StorageBuffer !DescriptorSet 0 !Binding 1
        {declarations}
        function @main() -> void {{
        entry:
            %lane: u32 = load @index
            %in: u32*StorageBuffer = access @input, u32(0), %lane
            %word: u32 = load %in
            %out: u32*StorageBuffer = access @output, u32(0), %lane
            {body}
        }}"
    )
}

/// A shader of `lanes` invocations that each write `%result`.
pub fn computing(lanes: usize, declarations: &str, body: &str) -> String {
    shader(&format!("{lanes} 1 1"), declarations, &format!("{body}\nstore %out, %result\nreturn"))
}
