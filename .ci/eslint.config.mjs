// `.ci/run` copies this beside the packages that it installs.
import tseslint from "typescript-eslint";

export default tseslint.configs.strict;
