import { get, useToken } from "../scripts/api.js";
import { card, field, form, padded } from "../scripts/components.js";
import { h } from "../scripts/dom.js";

export function signInPage(onSignedIn) {
  const token = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*",
    title: "ASCII characters without spaces",
  });
  async function submit() {
    useToken(token.value.trim());
    await get("activity").catch((error) => {
      token.select();
      throw error.status === 401 ? new Error("That is not this relay's token.") : error;
    });
    onSignedIn();
  }
  const fields = field("Token", token, "The relay's OUTBOX_HTTP_TOKEN. It is kept until you close this tab.");
  const button = h("button", { type: "submit", class: "filled accent" }, "Sign in");
  return [
    h("div", { class: "sign-in" }, card({ title: "Sign in to this relay" }, padded(form(submit, fields, button)))),
  ];
}
