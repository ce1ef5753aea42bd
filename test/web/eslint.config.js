import js from "@eslint/js";
import globals from "globals";

const noMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"]
	.map((property) => ({ property, message: "Users' text stays text." }));

export default [
	js.configs.recommended,
	{
		languageOptions: { globals: { ...globals.browser, Go: "readonly" } },
		rules: {
			"curly": "error",
			"eqeqeq": "error",
			"max-len": ["error", { code: 120, tabWidth: 4 }],
			"no-eval": "error",
			"no-restricted-properties": ["error", ...noMarkup],
			"prefer-const": "error",
		},
	},
	{ files: ["test/**", "bench/**"], languageOptions: { globals: globals.node } },
];
