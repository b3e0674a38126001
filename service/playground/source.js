// What every request starts from: the text and the model.

import { byId } from "./dom.js";

export const source = () => ({ text: byId("text").value, model: byId("model").value });
