# What templates expect to find without asking. Only the quick or unavoidable parts load at boot.

# RubyGems is off, for a quicker boot, so the gems that ship with Ruby go on the load path by hand.
$LOAD_PATH.concat(Dir['/usr/local/lib/ruby/gems/*/gems/*/lib'])

# WebAssembly has no sockets. IPAddr needs only these constants and a resolver to fail.
class SocketError < StandardError; end

class Socket
  AF_UNSPEC = 0
  AF_INET = 2
  AF_INET6 = 10
end

class IPSocket
  def self.getaddress(_name) = raise(SocketError, 'templates cannot look up names')
end
$LOADED_FEATURES << 'socket.rb'

require 'erb'
require 'json'
require 'ostruct'
require 'shellwords'
require 'yaml'

{
  Base64: 'base64', CGI: 'cgi', Digest: 'digest', IPAddr: 'ipaddr', OpenSSL: 'openssl', SecureRandom: 'securerandom',
  Gem: 'rubygems', StringIO: 'stringio', URI: 'uri', Zlib: 'zlib'
}.each { |constant, library| Object.autoload(constant, library) }

# A constant can load its library on first use; a function has to do so itself.
module Kernel
  private def URI(text)
    require 'uri'
    URI(text)
  end
end

# The three methods of ActiveSupport that BOSH offers.
class Object
  def blank? = respond_to?(:empty?) ? !!empty? : !self
  def present? = !blank?
  def presence = (self if present?)
end

class String
  def blank? = !match?(/[^[:space:]]/)
end
