import { hashOf } from "../../../../shared/system/hash.ts";

/** Lower-case words with one space after each. Punctuation, line breaks and the numbers of clauses do not count. */
const wordsOf = (text: string) =>
  (text.toLowerCase().match(/\p{L}+/gu) ?? []).map((word) => `${word === "https" ? "http" : word} `).join("");

/** `*` stands for a holder's name, and `(a|b)` for wordings that SPDX takes as one licence. */
function wording(text: string): RegExp {
  const parts = text
    .split(/([*(|)])/)
    .map((part) => ({ "*": "(?:\\S+ ){1,12}?", "(": "(?:", "|": "|", ")": ")" })[part] ?? wordsOf(part));
  return new RegExp(parts.join(""), "g");
}

const MIT = `Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
  associated documentation files, the "Software", to deal in the Software without restriction, including without
  limitation the rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the
  Software, and to permit persons to whom the Software is furnished to do so, subject to the following conditions:
  The above copyright notice and this permission notice (including the next paragraph|) shall be included in all copies
  or substantial portions of the Software. THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
  IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
  NONINFRINGEMENT. IN NO EVENT SHALL * BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF
  CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN
  THE SOFTWARE.`;

const ISC = `Permission to use, copy, modify, and (or|) distribute this software for any purpose with or without fee is
  hereby granted, provided that the above copyright notice and this permission notice appear in all copies. THE
  SOFTWARE IS PROVIDED "AS IS" AND * DISCLAIMS ALL WARRANTIES WITH REGARD TO THIS SOFTWARE INCLUDING ALL IMPLIED
  WARRANTIES OF MERCHANTABILITY AND FITNESS. IN NO EVENT SHALL * BE LIABLE FOR ANY SPECIAL, DIRECT, INDIRECT, OR
  CONSEQUENTIAL DAMAGES OR ANY DAMAGES WHATSOEVER RESULTING FROM LOSS OF USE, DATA OR PROFITS, WHETHER IN AN ACTION OF
  CONTRACT, NEGLIGENCE OR OTHER TORTIOUS ACTION, ARISING OUT OF OR IN CONNECTION WITH THE USE OR PERFORMANCE OF THIS
  SOFTWARE.`;

const bsd = (third: string) => `Redistribution and use in source and binary forms, with or without modification, are
  permitted provided that the following conditions are met: Redistributions of source code must retain the above
  copyright notice, this list of conditions and the following disclaimer. Redistributions in binary form must reproduce
  the above copyright notice, this list of conditions and the following disclaimer in the documentation and/or other
  materials provided with the distribution. ${third} THIS SOFTWARE IS PROVIDED BY * "AS IS" AND ANY EXPRESS OR IMPLIED
  WARRANTIES, INCLUDING, BUT NOT LIMITED TO, THE IMPLIED WARRANTIES OF MERCHANTABILITY AND FITNESS FOR A PARTICULAR
  PURPOSE ARE DISCLAIMED. IN NO EVENT SHALL * BE LIABLE FOR ANY DIRECT, INDIRECT, INCIDENTAL, SPECIAL, EXEMPLARY, OR
  CONSEQUENTIAL DAMAGES, INCLUDING, BUT NOT LIMITED TO, PROCUREMENT OF SUBSTITUTE GOODS OR SERVICES; LOSS OF USE, DATA,
  OR PROFITS; OR BUSINESS INTERRUPTION, HOWEVER CAUSED AND ON ANY THEORY OF LIABILITY, WHETHER IN CONTRACT, STRICT
  LIABILITY, OR TORT, INCLUDING NEGLIGENCE OR OTHERWISE, ARISING IN ANY WAY OUT OF THE USE OF THIS SOFTWARE, EVEN IF
  ADVISED OF THE POSSIBILITY OF SUCH DAMAGE.`;
const NO_ENDORSEMENT = `(Neither the (name|names) of * nor the names of (its|their|) contributors may|The (name|names) of
  * may not) be used to endorse or promote products derived from this software without specific prior written permission.`;

const APACHE_NOTICE = `Licensed under the Apache License, Version 2.0, the "License"; you may not use this file except in
  compliance with the License. You may obtain a copy of the License at http://www.apache.org/licenses/LICENSE-2.0 Unless
  required by applicable law or agreed to in writing, software distributed under the License is distributed on an "AS
  IS" BASIS, WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied. See the License for the specific
  language governing permissions and limitations under the License.`;

/** A long text is known by its first and last words, and the hash of all its words. */
const span = (first: string, last: string) => new RegExp(`${wordsOf(first)}(?:\\S+ ){1,3000}?${wordsOf(last)}`, "g");

const STANDARD: { id?: string; pattern: RegExp; hash?: string }[] = [
  { id: "MIT", pattern: wording(MIT) },
  { id: "ISC", pattern: wording(ISC) },
  { id: "BSD-2-Clause", pattern: wording(bsd("")) },
  { id: "BSD-3-Clause", pattern: wording(bsd(NO_ENDORSEMENT)) },
  { id: "Apache-2.0", pattern: wording(APACHE_NOTICE) },
  {
    id: "Apache-2.0",
    pattern: span(
      "January http://www.apache.org/licenses/ TERMS AND CONDITIONS",
      "any such warranty or additional liability",
    ),
    hash: "sha256:7053a81f571d439b261fac40d25502ee0ff15e9e523c8a4bca1beb2ba89dcaf2",
  },
  // Apache's appendix, which many copies leave out.
  {
    pattern: span("APPENDIX: How to apply the Apache License", "within third-party archives"),
    hash: "sha256:dbb82d04b9fc173bbc30fcdfea3c18927ac3a3f407d819bd20e7286860d342ad",
  },
  {
    id: "MPL-2.0",
    pattern: span("Definitions: Contributor means each individual", "as defined by the Mozilla Public License, v. 2.0"),
    hash: "sha256:2c8365519ce10d14b16846536fb7b4ba484936df4aa0f683525803b19e2daef0",
  },
];

const COPYRIGHT_LINE = /^\W*(copyright\b|\(c\)|©)/i;
const HEADING_WORDS = new Set(
  wordsOf(`the MIT ISC BSD Apache Mozilla public new simplified clause license licence version Expat
    all rights reserved end of terms and conditions`).split(" "),
);

/**
 * The standard licences that a text holds word for word, and whether it says nothing else beside headings and
 * copyright lines. Similar is not enough: many a model's licence is MIT or Apache with one more condition.
 */
export function recognise(text: string): { ids: string[]; isWhole: boolean } {
  const ids = new Set<string>();
  let rest = wordsOf(text);
  for (const { id, pattern, hash } of STANDARD) {
    rest = rest.replace(pattern, (words) => {
      if (hash && hashOf(words) !== hash) return words;
      if (id) ids.add(id);
      return "";
    });
  }
  const notices = text.split("\n").filter((line) => COPYRIGHT_LINE.test(line) && line.length <= 120);
  for (const notice of notices) rest = rest.replace(wordsOf(notice), "");
  return { ids: [...ids], isWhole: ids.size > 0 && rest.split(" ").every((word) => HEADING_WORDS.has(word)) };
}
