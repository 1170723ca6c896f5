import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "site", "target", "www/generated"] },
  js.configs.recommended,
  // Tests and tools run in Node.js, and hand functions to pages.
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  // three.js's own types fail this rule.
  { files: ["www/src/three/**"], rules: { "@typescript-eslint/no-unsafe-class-instance-assignment": "off" } },
);
